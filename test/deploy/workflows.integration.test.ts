import { chmodSync, cpSync, readFileSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { minVersion } from 'semver';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { VERSION, installedClone, freshClone } from '../install/clone';
import { temporaryFolder, writeFiles } from '../support/files';
import { ROOT, execute, succeed } from '../support/programs';
import { readYaml, runSteps } from './github';

const CLEAN = { code: 0, stdout: '', stderr: '' };
const SCRIPTS = [
  'bin/helm-plugin',
  'plugin.complete',
  'deploy/ci/pre-commit.sh',
  'deploy/ci/github/check.sh',
  'src/cli/completion/hermes-check.bash',
];

/** actionlint reads no action's steps, so they are given to it as a workflow's. */
function actionAsWorkflow() {
  const { inputs, runs } = readYaml('action.yml');
  const typed = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }]));
  return stringify({
    on: { workflow_call: { inputs: typed } },
    jobs: { action: { 'runs-on': 'ubuntu-latest', steps: runs.steps } },
  });
}

test("actionlint accepts the workflows, the Action's steps, and the recipes' use of its inputs and outputs", async () => {
  const cwd = await freshClone();
  const recipes = ['pull-request.yml', 'shards.yml'].map((name) => {
    const text = readFileSync(join(ROOT, 'deploy/ci/github', name), 'utf8');
    expect(text).toContain(`OWNER/hermes-check@v${VERSION}`);
    return [name, text.replace(/OWNER\/hermes-check@\S+/g, './')];
  });
  writeFiles(join(cwd, '.github/workflows'), { ...Object.fromEntries(recipes), 'action.yml': actionAsWorkflow() });
  expect(await execute('actionlint', [], { cwd })).toEqual(CLEAN);
});

test('shellcheck accepts the scripts', async () => {
  expect(await execute('shellcheck', SCRIPTS)).toEqual(CLEAN);
});

test(
  "the release workflow's scripts refuse a wrong tag, and publish every archive with its checksum",
  { timeout: 600_000 },
  async () => {
    const { build, publish } = readYaml('.github/workflows/release.yml').jobs;
    // The clone links to the checkout's packages, which `npm ci` would wipe.
    const steps = build.steps.filter(({ run }) => !run?.includes('npm ci'));
    const context = { matrix: { os: 'ubuntu-latest' } };
    const cwd = await installedClone();
    expect(await runSteps(steps, context, { cwd, env: { GITHUB_REF_NAME: 'v0.0.0' } })).toMatchObject({
      code: 1,
      log: expect.stringContaining('The tag is v0.0.0'),
    });

    const tools = temporaryFolder({ gh: '#!/bin/sh\necho "gh $*"\n' });
    chmodSync(join(tools, 'gh'), 0o755);
    const env = {
      GITHUB_REF_NAME: `v${VERSION}`,
      GITHUB_REPOSITORY: 'team/hermes-check',
      PATH: tools + delimiter + process.env.PATH,
    };
    const built = await runSteps(steps, context, { cwd, env });
    expect(built.code, built.log).toBe(0);

    const downloads = temporaryFolder();
    for (const file of readdirSync(join(cwd, 'release')).filter((name) => name.endsWith('.tgz')))
      cpSync(join(cwd, 'release', file), join(downloads, file));
    const { log } = await runSteps(publish.steps, context, { cwd: downloads, env });
    expect(log).toMatch(new RegExp(`^gh release create v${VERSION} .* -- (hermes-check-\\S+\\.tgz ){3}SHA256SUMS\n$`));
    expect((await succeed('sha256sum', ['--check', 'SHA256SUMS'], { cwd: downloads })).match(/OK/g)).toHaveLength(3);
  },
);

test('CI tests on the oldest Node that is supported, and on the one that releases are built with', () => {
  const { build } = readYaml('.github/workflows/release.yml').jobs;
  const builtWith = build.steps.find((step) => step.with?.['node-version']).with['node-version'];
  const oldest = minVersion(readYaml('package.json').engines.node).version;
  expect(readYaml('.github/workflows/ci.yml').jobs.test.strategy.matrix.node).toEqual([oldest, String(builtWith)]);
});

test.each([
  [
    'npm',
    'NPM_TOKEN',
    /^npm config set \/\/packages\.test\/:_authToken a\nnpm publish --tag latest \S+npm-1\.2\.3\.tgz$/m,
  ],
  [
    'image',
    'IMAGE',
    /^docker login .* images\.test\ndocker buildx build --push .* images\.test\/a:1\.2\.3-argocd3\.5 \.$/m,
  ],
])("the release workflow's %s job publishes, and fails without %s", async (job, setting, commands) => {
  const tools = temporaryFolder({
    npm: '#!/bin/sh\nif [ "$2" = get ]; then echo https://packages.test/; else echo "npm $*"; fi\n',
    docker: '#!/bin/sh\necho "docker $*"\n',
  });
  for (const tool of readdirSync(tools)) chmodSync(join(tools, tool), 0o755);
  const env = { GITHUB_REF_NAME: 'v1.2.3', PATH: tools + delimiter + process.env.PATH };
  const { steps } = readYaml('.github/workflows/release.yml').jobs[job];
  const run = (given) => runSteps(steps, { matrix: { argocd: 'v3.5.1' }, ...given }, { cwd: tools, env });
  const given = { secrets: { NPM_TOKEN: 'a' }, vars: { IMAGE: 'images.test/a' } };
  expect(await run(given)).toEqual({ code: 0, log: expect.stringMatching(commands) });
  const { code, log } = await run({});
  expect([code > 0, log]).toEqual([true, expect.stringContaining(setting)]);
});
