import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { Module } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../support/files';
import { ROOT, execute } from '../support/programs';

test("the build's bytecode fits this Node, and another Node's is passed over", async () => {
  const folder = temporaryFolder();
  for (const part of ['bin', 'dist/hermes-check.js']) cpSync(join(ROOT, part), join(folder, part), { recursive: true });
  const bytecode = readFileSync(join(ROOT, 'dist/hermes-check.bytecode'));
  const source = Module.wrap(readFileSync(join(folder, 'dist/hermes-check.js'), 'utf8'));
  expect(new Script(source, { cachedData: bytecode }).cachedDataRejected).toBe(false);

  // The header's second word is a hash of V8's version.
  writeFileSync(join(folder, 'dist/hermes-check.bytecode'), bytecode.fill(0, 4, 8));
  const ran = await execute(join(folder, 'bin/hermes-check'), ['explain', 'values-key-lost']);
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining('values-key-lost') });
});
