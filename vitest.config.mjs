import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/environment.ts'],
    // Most tests drive real programs, which share the machine's cores.
    testTimeout: 180_000,
    hookTimeout: 240_000,
  },
});
