import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';

/** Gives `./file?raw` imports the meaning that they have under vitest. */
const rawImports = {
  name: 'raw-imports',
  setup(build) {
    build.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.replace(/\?raw$/, '')),
      suffix: '?raw',
    }));
    build.onLoad({ filter: /./ }, async ({ path, suffix }) =>
      suffix === '?raw' ? { contents: await readFile(path), loader: 'text' } : undefined,
    );
  },
};

export const esbuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  plugins: [rawImports],
  logLevel: 'warning',
};
