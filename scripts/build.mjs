import { resolve } from 'node:path';
import { build } from 'esbuild';
import { esbuildOptions } from './esbuild-options.mjs';

await build({
  ...esbuildOptions,
  absWorkingDir: resolve(import.meta.dirname, '..'),
  entryPoints: ['src/index.ts'],
  outfile: 'dist/hermes-check.js',
  minifyWhitespace: true,
  minifySyntax: true,
});
