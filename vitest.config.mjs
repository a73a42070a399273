import { defineConfig } from 'vitest/config';

const INTEGRATION = 'test/**/*.integration.test.ts';
const setupFiles = ['test/support/environment.ts'];

export default defineConfig({
  test: {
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
