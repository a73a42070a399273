import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { Module } from 'node:module';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { esbuildOptions } from './esbuild-options.mjs';
import { licensesOf } from './licenses.mjs';
import { ROOT } from './tools.mjs';

const BUNDLE = join(ROOT, 'dist/hermes-check.js');
const BYTECODE = join(ROOT, 'dist/hermes-check.bytecode');

// Each file is moved into place whole, since tests or a Helm plugin may be running the last one.
const draft = join(ROOT, `dist/hermes-check.${process.pid}.js`);

/** Every function compiled ahead, as bin/hermes-check loads it. Compiling is otherwise a tenth of a large check. */
function bytecodeOf(source) {
  setFlagsFromString('--no-lazy');
  const script = new Script(Module.wrap(source));
  // V8 takes bytecode only under the flags that it was saved with.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** esbuild leaves patterns and tagged templates unescaped, and one such character doubles the bundle in memory. */
function inAscii(source) {
  return source.replace(/[\x80-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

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
writeFileSync(draft, inAscii(readFileSync(draft, 'utf8')));
// V8 knows a source by its length alone, so the last bundle's bytecode must never lie beside this one.
rmSync(BYTECODE, { force: true });
renameSync(draft, BUNDLE);
writeFileSync(draft, bytecodeOf(readFileSync(BUNDLE, 'utf8')));
renameSync(draft, BYTECODE);
