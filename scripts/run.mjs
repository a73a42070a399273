// Runs a TypeScript script that imports from src/ or test/: node scripts/run.mjs SCRIPT [ARGUMENT...]
import { createRequire } from 'node:module';
import { basename, dirname, resolve } from 'node:path';
import { build } from 'esbuild';
import { esbuildOptions } from './esbuild-options.mjs';

const [script] = process.argv.splice(2, 1);
const root = resolve(import.meta.dirname, '..');
const outfile = resolve(root, 'dist', `${basename(script, '.ts')}.script.js`);

await build({
  ...esbuildOptions,
  entryPoints: [script],
  outfile,
  // Modules find the project's root from their own folder, one level below it, as in scripts/.
  define: { 'import.meta.dirname': JSON.stringify(dirname(outfile)) },
});
createRequire(import.meta.url)(outfile);
