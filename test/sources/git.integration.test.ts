import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitSubjects, exportRevision, listTags, resolveRef } from '../../src/sources/git';
import { commit, gitRepo } from '../gitops/support';
import { temporaryFolder, writeFiles } from '../support/files';
import { succeed } from '../support/programs';

test('a revision is exported as stored, whatever its attributes say, and the checkout stays as it is', async () => {
  const marker = join(temporaryFolder(), 'ran');
  const files = {
    '.gitattributes': 'hidden export-ignore\n*.txt filter=run export-subst\n',
    hidden: 'old',
    'a b/ü.txt': '$Format:%H$',
  };
  const repo = await gitRepo(files, { hidden: 'new' });
  await succeed('git', ['config', 'filter.run.smudge', `touch ${marker}`], { cwd: repo });

  const tree = await exportRevision(repo, 'HEAD');
  expect(readFileSync(join(tree, 'hidden'), 'utf8')).toBe('old');
  expect(readFileSync(join(tree, 'a b/ü.txt'), 'utf8')).toBe('$Format:%H$');
  expect(readFileSync(join(repo, 'hidden'), 'utf8')).toBe('new');
  expect(existsSync(marker)).toBe(false);
});

test('links that leave the revision are dropped', async () => {
  const repo = await gitRepo({ file: 'text' });
  symlinkSync('file', join(repo, 'inside'));
  symlinkSync(temporaryFolder(), join(repo, 'outside'));
  await commit(repo, 'Add links');
  const tree = await exportRevision(repo, 'HEAD');
  expect([existsSync(join(tree, 'inside')), existsSync(join(tree, 'outside'))]).toEqual([true, false]);
});

test('tags, subjects and bad refs', async () => {
  const repo = await gitRepo({ file: '1' });
  await succeed('git', ['tag', '-a', '-m', 'one', 'v1'], {
    cwd: repo,
    env: { GIT_COMMITTER_DATE: '2026-03-04T12:00:00Z' },
  });
  writeFiles(repo, { file: '2' });
  await commit(repo, 'Change the file');

  expect(await listTags(repo)).toEqual([{ name: 'v1', date: '2026-03-04', commit: await resolveRef(repo, 'HEAD~1') }]);
  expect(await commitSubjects(repo, 'v1', 'HEAD')).toEqual(['Change the file']);
  await expect(resolveRef(repo, '--output=x')).rejects.toThrow('starts with "-"');
  await expect(resolveRef(repo, 'nowhere')).rejects.toThrow('git has no revision nowhere');
});
