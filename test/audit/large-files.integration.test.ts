import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/util/limits';
import { claim, gitRepo, yaml } from '../gitops/support';
import { audited } from './support';

async function repoWithLarge(file) {
  const folder = await gitRepo({
    'a/claim.yaml': yaml(claim('a')),
    'b/claim.yaml': yaml(claim('b')),
    'data.json': '[1]',
  });
  truncateSync(join(folder, file), LIMITS.fileBytes + 1);
  return folder;
}

test.each([{}, { base: 'HEAD' }])(
  'a loose manifest that is too large keeps the audit %j from passing',
  async (mode) => {
    const { verdict, notChecked } = await audited(await repoWithLarge('a/claim.yaml'), mode);
    expect([verdict, JSON.stringify(notChecked)]).toEqual(['incomplete', expect.stringContaining('a/claim.yaml')]);
  },
);

test('a large file that is no manifest is passed over', async () => {
  expect(await audited(await repoWithLarge('data.json'))).toMatchObject({ verdict: 'pass', notChecked: [] });
});
