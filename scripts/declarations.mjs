// Writes dist/types: the declarations that the library's entry point reaches, and no others.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import ts from 'typescript';
import { ROOT } from './tools.mjs';

const OUTPUT = join(ROOT, 'dist/types');

const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
const { options, fileNames } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
// `npm run typecheck` does the checking, which takes most of a compiler's time.
const program = ts.createProgram(fileNames, {
  ...options,
  declaration: true,
  emitDeclarationOnly: true,
  noCheck: true,
  stripInternal: true,
});
const written = new Set();

function writeDeclarations(source) {
  if (written.has(source)) return;
  written.add(source);
  program.emit(program.getSourceFile(source), (name, text) => {
    const file = resolve(name).replace(join(ROOT, 'src'), () => OUTPUT);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      if (!fileName.startsWith('.')) continue;
      writeDeclarations(ts.resolveModuleName(fileName, source, options, ts.sys).resolvedModule.resolvedFileName);
    }
  });
}

rmSync(OUTPUT, { recursive: true, force: true });
writeDeclarations(join(ROOT, 'src/index.ts'));
