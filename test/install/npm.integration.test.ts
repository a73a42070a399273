import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { temporaryFolder, writeFiles } from '../support/files';
import { ROOT, execute, succeed } from '../support/programs';
import { NPM_ENV, installedClone, demoFolder, expectToCheckUpgrade, freshClone } from './clone';

const EXAMPLE = /```ts\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'))[1];

const SOURCES = {
  'the packed tarball': async () => {
    const cwd = await installedClone();
    return join(cwd, (await succeed('npm', ['pack', '--silent'], { cwd })).trim());
  },
  'a git URL': async () => `git+file://${await freshClone()}`,
};

describe.each(Object.entries(SOURCES))('npm install of %s', (_, sourceOf) => {
  let cwd;

  beforeAll(async () => {
    cwd = temporaryFolder({ 'package.json': { private: true } });
    await succeed('npm', ['install', await sourceOf()], { cwd, env: NPM_ENV });
  }, 600_000);

  test('gives the program, with its licences and no other package', async () => {
    await expectToCheckUpgrade([join(cwd, 'node_modules/.bin/hermes-check')]);
    expect(readdirSync(join(cwd, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['hermes-check']);
    const read = (file) => readFileSync(join(cwd, 'node_modules/hermes-check', file), 'utf8');
    expect(read('LICENSE')).toContain('Apache License');
    expect(read('dist/THIRD_PARTY_LICENSES.txt')).toMatch(/^commander \S+ \(MIT\)\n\n.*Permission is hereby granted/ms);
  });

  test("gives a library whose types stand alone, and the manual's example runs", async () => {
    writeFiles(cwd, {
      'example.mts': EXAMPLE,
      'misuse.mts': "import { engineOf } from 'hermes-check';\n// @ts-expect-error\nengineOf('helm2');\n",
      'tsconfig.json': {
        compilerOptions: { strict: true, module: 'nodenext', target: 'es2022', types: [], skipDefaultLibCheck: true },
      },
    });
    const compiled = await execute(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc')], { cwd });
    expect(compiled).toMatchObject({ code: 0, stdout: '' });
    expect(await succeed(process.execPath, [join(cwd, 'example.mjs')], { cwd: demoFolder() })).toContain(
      'hermes-check: FAIL',
    );
  });
});
