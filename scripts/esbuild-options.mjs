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

/** Of Kubernetes' client only the kubeconfig reader is used. Its API classes and their HTTP library are a fifth of the bundle. */
const withoutApiClasses = {
  name: 'without-api-classes',
  setup(build) {
    build.onResolve({ filter: /^(?:\.\/gen\/index\.js|node-fetch)$/ }, ({ path, importer }) =>
      /client-node.dist.config\.js$/.test(importer) ? { path, namespace: 'left-out' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'left-out' }, () => ({ contents: 'module.exports = {};' }));
  },
};

export const esbuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  plugins: [rawImports, withoutApiClasses],
  logLevel: 'warning',
};
