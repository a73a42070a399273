import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const INTEGRATION = 'test/**/*.integration.test.ts';
const setupFiles = ['test/support/environment.ts'];

/** The folders whose files take longest. They start first, so that no worker is left alone with one at the end. */
const SLOW = /\/test\/(install|gates|kubernetes\/differential|deploy)\//;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

export default defineConfig({
  test: {
    // Vitest keeps a core free, which on two would mean one file at a time. A file has its own servers and folders.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: [INTEGRATION],
          setupFiles,
          // Nothing here is mocked, so the files can share their imports.
          isolate: false,
          testTimeout: 60_000,
        },
      },
      {
        // These drive real programs, which share the machine's cores.
        test: { name: 'integration', include: [INTEGRATION], setupFiles, testTimeout: 180_000, hookTimeout: 240_000 },
      },
    ],
  },
});
