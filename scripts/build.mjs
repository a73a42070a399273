import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { esbuildOptions } from './esbuild-options.mjs';
import { licensesOf } from './licenses.mjs';
import { ROOT } from './tools.mjs';

// The bundle is moved into place whole, since tests or a Helm plugin may be running the last one.
const draft = join(ROOT, `dist/hermes-check.${process.pid}.js`);

const { metafile } = await build({
  ...esbuildOptions,
  absWorkingDir: ROOT,
  entryPoints: ['src/index.ts'],
  outfile: draft,
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
});

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
writeFileSync(join(ROOT, 'dist/THIRD_PARTY_LICENSES.txt'), licensesOf(bundled.map((file) => join(ROOT, file))));
renameSync(draft, join(ROOT, 'dist/hermes-check.js'));
