import { join } from 'node:path';
import { ESLint } from 'eslint';
import typescript from 'typescript-eslint';
import { expect, test } from 'vitest';
import { ROOT } from '../scripts/tools.mjs';

const eslint = new ESLint({ cwd: ROOT, overrideConfig: typescript.configs.disableTypeChecked });

async function complaintsAbout(file, code) {
  const [{ messages }] = await eslint.lintText(code, { filePath: join(ROOT, 'src', file) });
  return messages.filter(({ ruleId }) => ruleId === 'project/layers');
}

test.each([
  ['model/a.ts', "import '../rules/run';"],
  ['rules/crd/a.ts', "export { readText } from '../../sources/files';"],
  ['sources/a.ts', "await import('../gather/upgrade');"],
  ['rules/crd/a.ts', "import '../rbac/lost';"],
  ['rules/crd/a.ts', "import '../rbac';"],
  ['gitops/a.ts', "import 'node:fs';"],
  ['values/a.ts', "import 'fs/promises';"],
  ['elsewhere/a.ts', "import '../util/json';"],
])('the linter refuses, in %s: %s', async (file, code) => {
  expect(await complaintsAbout(file, code)).toHaveLength(1);
});

test.each([
  ['rules/crd/a.ts', "import '../../model/resource'; import '../rule'; import './faults';"],
  ['rules/index.ts', "import './crd';"],
  ['sources/a.ts', "import 'node:fs';"],
  ['verdict/a.ts', "import '../../schemas/config.schema.json';"],
])('the linter allows, in %s: %s', async (file, code) => {
  expect(await complaintsAbout(file, code)).toEqual([]);
});
