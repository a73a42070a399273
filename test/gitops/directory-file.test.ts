import { expect, test } from 'vitest';
import { objectsInFile } from '../../src/gitops/argocd/directory-file';
import { CheckError, attempt } from '../../src/util/errors';
import { DIRECTORY_FILES, MISSPELT_FILES, REFUSED } from './directory-files';

test.each(Object.entries({ ...DIRECTORY_FILES, ...MISSPELT_FILES }))('%s', (_, [file, text, outcome]) => {
  const objects = attempt(() => objectsInFile(text, file));
  expect(objects instanceof CheckError ? REFUSED : objects.map(({ name }) => name)).toEqual(outcome);
});

test('a refusal names the place and the misspelt key', () => {
  const [file, text] = DIRECTORY_FILES['`Kind:` in a later document'];
  expect(() => objectsInFile(text, file)).toThrow(/^a\.yaml:5: .*\bKind\b/);
});
