import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkPolicy } from '../../src/check/policy';
import { knowledgeOf } from '../../src/deprecations/catalog';
import { temporaryFolder, writeFiles } from '../support/files';
import { succeed } from '../support/programs';

/** A git repository with one tagged commit for each `{ version, date, files, subject }`. */
export async function repositoryOf(...releases) {
  const cwd = temporaryFolder();
  await succeed('git', ['init', '--quiet'], { cwd });
  let written = [];
  for (const { version, date, files, subject = 'release' } of releases) {
    written.forEach((file) => rmSync(join(cwd, file)));
    writeFiles(cwd, files);
    written = Object.keys(files);
    const env = { GIT_COMMITTER_DATE: `${date}T12:00:00Z` };
    await succeed('git', ['add', '--all'], { cwd });
    await succeed('git', ['commit', '--quiet', '--allow-empty', '-m', subject], { cwd, env });
    if (version) await succeed('git', ['tag', `v${version}`], { cwd });
  }
  return cwd;
}

/** `policy` in this process, with the findings' rules as `rules`. */
export async function policyIn(cwd, old, next, { project, ...rest } = {}) {
  const home = process.cwd();
  process.chdir(cwd);
  try {
    const knowledge = knowledgeOf({ today: '2030-01-01' });
    const outcome = await checkPolicy({ old, new: next, config: { project }, knowledge, ...rest });
    const crash = outcome.notChecked.find(({ what }) => what.startsWith('rule '));
    if (crash) throw new Error(`${crash.what}: ${crash.why}`);
    return { ...outcome, rules: outcome.findings.map(({ rule }) => rule) };
  } finally {
    process.chdir(home);
  }
}

export function policyOfFolders(old, next, options) {
  return policyIn(temporaryFolder(), temporaryFolder(old), temporaryFolder(next), options);
}

export function tables({ active = [], historical = [] } = {}) {
  const rows = (list, width) =>
    (list.length > 0 ? list : [['_(none)_', ...Array(width - 1).fill('')]]).map((cells) => `| ${cells.join(' | ')} |`);
  return [
    '## Active deprecations\n',
    '| Surface | Type | Deprecated in | Replaced by | Earliest removal | Status |',
    '|---|---|---|---|---|---|',
    ...rows(active, 6),
    '\n## Historical removals\n',
    '| Surface | Type | Deprecated in | Removed in | Notes |',
    '|---|---|---|---|---|',
    ...rows(historical, 5),
  ].join('\n');
}

export function section(version, date, heading = 'Fixed', entry = 'A bug.') {
  return `## [${version}](https://example.invalid/compare/v0.0.1...v${version}) (${date})\n\n### ${heading}\n\n- ${entry}\n\n`;
}
