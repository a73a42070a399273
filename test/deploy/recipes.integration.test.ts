import { existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { shop } from '../fix/charts';
import { application, commit, gitRepo, yaml } from '../gitops/support';
import { installedClone } from '../install/clone';
import { startHelmRepository } from '../support/chart-servers';
import { startCluster } from '../support/cluster';
import { temporaryFolder } from '../support/files';
import { ROOT, execute, succeed } from '../support/programs';
import { readYaml, runAction, runSteps, runnerEnv, startCommentsApi } from './github';
import { startGitopsRepo } from './gitops-repo';

let project, repo, api, PATH;

beforeAll(async () => {
  [project, repo, api] = await Promise.all([installedClone(), startGitopsRepo(), startCommentsApi()]);
  await succeed('npm', ['run', 'build'], { cwd: project });
  PATH = join(project, 'bin') + delimiter + process.env.PATH;
});
beforeEach(() => void api.comments.splice(0));
afterAll(() => [repo, api].forEach((server) => server.stop()));

describe('the GitHub Action', () => {
  async function push(commit, inputs = {}, context = {}) {
    const github = { token: 'workflow', event: { pull_request: { number: 7, base: { sha: repo.base } } } };
    const cwd = commit ? await repo.checkout(commit) : context.runner.workspace;
    return runAction(project, inputs, { github, ...context }, { cwd, apiUrl: api.url });
  }

  /** The step that comments, without the audit before it. */
  function comment(inputs) {
    const step = readYaml('action.yml').runs.steps.find(({ name }) => name === 'Comment');
    const context = {
      inputs: { comment: 'true', ...inputs },
      github: { event: { pull_request: { number: 7 } } },
      steps: { check: { outputs: { reports: temporaryFolder({ 'report.md': 'PASS' }) } } },
    };
    return runSteps([step], context, { env: runnerEnv(project, api.url) });
  }

  test('fails a breaking bump at its pin, and keeps one comment up to date through later pushes', async () => {
    const failed = await push(repo.breaking);
    expect(failed, failed.log).toMatchObject({ code: 1, verdict: 'fail', summary: expect.stringContaining('FAIL') });
    expect(failed.log).toMatch(/^::error file=apps\/shop\.yaml,line=\d+,title=.*spec\.selector/m);
    expect(readdirSync(failed.reports)).toEqual(['report.html', 'report.json', 'report.md', 'report.sarif']);
    expect(api.comments).toMatchObject([{ body: expect.stringMatching(/FAIL.*spec\.selector/s) }]);

    expect(await push(repo.base)).toMatchObject({ code: 0, verdict: 'pass' });
    expect(api.comments).toMatchObject([{ body: expect.stringContaining('PASS') }]);

    // With no report at all, the earlier pass must not stand.
    expect(await push(repo.breaking, { base: 'no-such-branch' })).toMatchObject({ code: 2, verdict: 'incomplete' });
    expect(api.comments).toMatchObject([{ body: expect.stringContaining('INCOMPLETE') }]);
  });

  test.each([
    ['a merge on a newer tip than the event names', 'merged', 'base'],
    ['the head of a branch that is behind', 'behind', 'breaking'],
  ])("does not blame %s for others' commits", async (_, checkedOut, named) => {
    const event = { pull_request: { number: 7, base: { sha: repo[named] }, head: { sha: repo.behind } } };
    const { code, log, reports } = await push(repo[checkedOut], {}, { github: { token: 'workflow', event } });
    expect(code, log).toBe(0);
    expect(JSON.parse(readFileSync(join(reports, 'report.json'), 'utf8'))).toMatchObject({
      targets: [],
      notChecked: [],
    });
  });

  test.each(['workflow', 'personal'])(
    "finds its comment on a later page with a %s token, and leaves others' alone",
    async (token) => {
      const quoting = { user: { id: 3, type: 'User' }, body: '<!-- hermes-check: default -->\nquoted' };
      api.comments.push(...Array.from({ length: 120 }, (_, id) => ({ id, ...quoting })));
      for (const key of ['default', 'default', 'staging']) await comment({ token, 'comment-key': key });
      expect(api.comments.filter(({ body }) => body !== quoting.body).map(({ id }) => id)).toEqual([120, 121]);
    },
  );

  test("gives a fork's pull request its verdict, with a warning in place of the comment", async () => {
    const { code, log } = await push(repo.breaking, { token: 'fork' });
    expect(code).toBe(1);
    expect(log).toContain('::warning title=hermes-check::The comment was not updated: GitHub answered 403');
  });

  test("merges the matrix's shards, and does not pass when one is missing", async () => {
    const { shard, verdict } = readYaml('deploy/ci/github/shards.yml').jobs;
    const inputsOf = (job) => job.steps.find(({ uses }) => uses.includes('hermes-check')).with;
    const workspace = temporaryFolder({ 'shards/.keep': '' });
    const runner = { workspace, temp: join(workspace, 'shards') };
    const indexes = shard.strategy.matrix.shard;
    for (const index of indexes)
      await push(repo.breaking, inputsOf(shard), {
        runner,
        matrix: { shard: index },
        strategy: { 'job-total': indexes.length },
      });
    expect(api.comments).toEqual([]);

    const merged = await push(undefined, inputsOf(verdict), { runner });
    expect(merged.code, merged.log).toBe(1);
    expect(merged.log).toContain('::error file=apps/shop.yaml,');
    rmSync(join(runner.temp, '3.json'));
    expect(await push(undefined, inputsOf(verdict), { runner })).toMatchObject({
      code: 2,
      log: expect.stringContaining('3/4 is missing'),
    });
  });
});

test("the GitLab job fails a breaking bump in another user's checkout, and writes the artifacts that it declares", async () => {
  const { script, artifacts } = readYaml('deploy/ci/gitlab-ci.yml')['hermes-check'];
  const cwd = await repo.checkout(repo.breaking);
  // Here the server is a folder too, which git would refuse for the same reason.
  const home = temporaryFolder({ gitconfig: `[safe]\ndirectory = ${new URL(repo.url).pathname}/.git\n` });
  const { code, stderr } = await execute('sh', ['-ec', script.join('\n')], {
    cwd,
    env: {
      PATH,
      CI_MERGE_REQUEST_DIFF_BASE_SHA: repo.base,
      CI_PROJECT_DIR: cwd,
      GIT_CONFIG_GLOBAL: join(home, 'gitconfig'),
      GIT_TEST_ASSUME_DIFFERENT_OWNER: '1',
    },
  });
  expect(code, stderr).toBe(1);
  const read = (file) => readFileSync(join(cwd, file), 'utf8');
  expect(JSON.parse(read(artifacts.reports.codequality))[0]).toMatchObject({
    severity: 'critical',
    location: { path: 'apps/shop.yaml' },
  });
  expect(read(artifacts.reports.junit)).toContain('<failure');
  expect(read(artifacts.paths[0])).toContain('<!doctype html>');
});

describe('pushing the fix', () => {
  let charts;
  beforeAll(async () => (charts = await startHelmRepository([1, 2, 3].map(shop))));
  afterAll(() => charts.stop());

  const app = (version, valuesObject) => ({
    'shop.yaml': yaml(
      application('shop', { repoURL: charts.url, chart: 'shop', targetRevision: version, helm: { valuesObject } }),
    ),
  });

  /** A bot's branch on a server, and a checkout of it. */
  async function bumped(version, values) {
    const origin = await gitRepo(app('1.0.0', values), app(version, values));
    const git = async (...args) => (await succeed('git', args, { cwd: origin })).trim();
    const base = await git('rev-parse', 'HEAD');
    await commit(origin, 'Bump');
    await git('branch', 'bump');
    const cwd = temporaryFolder();
    await succeed('git', ['clone', '--quiet', '--depth=1', `file://${origin}`, cwd]);
    const pushed = async () => [
      await git('rev-list', '--count', 'HEAD..bump'),
      `${await git('show', 'bump:shop.yaml')}\n`,
    ];
    return { origin, base, head: await git('rev-parse', 'bump'), cwd, pushed };
  }

  const fixed = () => ['1', app('2.0.0', { server: { greeting: 'hi' } })['shop.yaml']];

  test.each([
    ['pushes one that passes', '2.0.0', { greeting: 'hi' }, 'pass'],
    ['keeps back one that loses a value', '3.0.0', { greeting: 'hi', colour: 'blue' }, 'fail'],
  ])('the Action %s', async (_, version, values, verdict) => {
    const { base, head, cwd, pushed } = await bumped(version, values);
    const pull_request = { base: { sha: base }, head: { sha: head, ref: 'bump', repo: { full_name: 'team/fleet' } } };
    const result = await runAction(project, { fix: 'true' }, { github: { event: { pull_request } } }, { cwd });
    expect(result.verdict, result.log).toBe(verdict);
    expect(await pushed()).toEqual(verdict === 'pass' ? fixed() : ['0', app(version, values)['shop.yaml']]);
  });

  test('the GitLab job pushes one that passes', async () => {
    const { origin, base, head, cwd, pushed } = await bumped('2.0.0', { greeting: 'hi' });
    const { script } = readYaml('deploy/ci/gitlab-ci.yml')['hermes-check-fix'];
    const env = {
      PATH,
      CI_COMMIT_SHA: head,
      CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
      CI_MERGE_REQUEST_SOURCE_BRANCH_NAME: 'bump',
      CI_PROJECT_DIR: cwd,
      CI_PROJECT_URL: `file://${origin}/`,
      GIT_CONFIG_GLOBAL: join(temporaryFolder(), 'gitconfig'),
    };
    await succeed('sh', ['-ec', script.join('\n')], { cwd, env });
    expect(await pushed()).toEqual(fixed());
  });
});

test('the pre-commit hook passes an unchanged repo and stops a breaking bump', async () => {
  const [{ entry }] = readYaml('.pre-commit-hooks.yaml');
  const cwd = await repo.checkout(repo.base);
  expect((await execute(join(project, entry), [], { cwd })).code).toBe(0);
  repo.pin(cwd, 'shop', '2.0.0');
  expect(await execute(join(project, entry), [], { cwd })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('spec.selector'),
  });
});

describe('the Indexed Job', () => {
  const manifests = readFileSync(join(ROOT, 'deploy/ci/indexed-job.yaml'), 'utf8');
  const [{ data }, , shards, merge] = parseAllDocuments(manifests).map((document) => document.toJS());

  test("runs its shards' script and then the merge's", async () => {
    const REPORTS = temporaryFolder();
    const env = { ...data, PATH, REPORTS, TMPDIR: temporaryFolder(), REPOSITORY: repo.url, COMMIT: repo.base };
    const runPod = ({ spec }, more) => {
      const [{ command, args }] = spec.template.spec.containers;
      return execute(command[0], [...command.slice(1), ...args], { cwd: temporaryFolder(), env: { ...env, ...more } });
    };
    expect(Number(data.SHARDS)).toBe(shards.spec.completions);
    for (let index = 0; index < shards.spec.completions; index++)
      expect(await runPod(shards, { JOB_COMPLETION_INDEX: String(index) })).toMatchObject({ code: 0 });
    expect(await runPod(merge)).toMatchObject({ code: 0, stdout: expect.stringMatching(/outlet.*\n.*shop.*PASS/s) });
    expect(existsSync(join(REPORTS, repo.base, 'report.html'))).toBe(true);
  });

  test('is accepted by a real API server under the restricted pod security level', async () => {
    const cluster = await startCluster();
    try {
      await cluster.kubectl(['label', 'namespace', 'default', 'pod-security.kubernetes.io/warn=restricted']);
      const created = await cluster.kubectl(
        ['create', '--dry-run=server', '--warnings-as-errors', '-f', '-'],
        manifests,
      );
      expect(created.match(/created/g)).toHaveLength(4);
    } finally {
      await cluster.stop();
    }
  });
});
