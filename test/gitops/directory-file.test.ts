import { expect, test } from 'vitest';
import { readDirectory } from '../../src/gitops/argocd/directory';
import { objectsInFile } from '../../src/gitops/argocd/directory-file';
import { CheckError, attempt } from '../../src/util/errors';
import { temporaryFolder } from '../support/files';
import { DIRECTORY_FILES, MISSPELT_FILES, REFUSED } from './directory-files';

test.each(Object.entries({ ...DIRECTORY_FILES, ...MISSPELT_FILES }))('%s', (_, [file, text, outcome]) => {
  const objects = attempt(() => objectsInFile(text, file));
  expect(objects instanceof CheckError ? REFUSED : objects.map(({ name }) => name)).toEqual(outcome);
});

test('a refusal names the place and the misspelt key', () => {
  const [file, text] = DIRECTORY_FILES['`Kind:` in a later document'];
  expect(() => objectsInFile(text, file)).toThrow(/^a\.yaml:5: .*\bKind\b/);
});

test('a folder named node_modules is entered like any other', () => {
  const root = temporaryFolder({
    'node_modules/a/a.yaml': { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' } },
  });
  expect(readDirectory({ tree: { root, label: '' }, path: root }, { recurse: true })).toMatchObject([{ name: 'a' }]);
});
