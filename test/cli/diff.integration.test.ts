import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { packageChart, startHelmRepository, startOciRegistry } from '../support/chart-servers';
import { temporaryChart, temporaryFolder } from '../support/files';
import { configMapTemplate, deployment, raisedRules, reselected } from '../support/objects';
import { HELM, HERMES_CHECK, execute, hermesCheck, reportOf, succeed } from '../support/programs';

const REJECTED = ['immutable-field-changed'];
const charts = () => [
  temporaryChart({ 'templates/main.yaml': deployment() }, { version: '1.0.0' }),
  temporaryChart({ 'templates/main.yaml': reselected() }, { version: '2.0.0' }),
];
const files = () => temporaryFolder({ 'old.json': deployment(), 'new.json': reselected() });
const rulesOf = async (args, options) => raisedRules(await reportOf(['diff', ...args], options));

describe('every kind of operand gives the same verdict', () => {
  test('chart folders and archives', async () => {
    expect(await rulesOf(charts())).toEqual(REJECTED);
    expect(await rulesOf(await Promise.all(charts().map((chart) => packageChart(chart))))).toEqual(REJECTED);
  });

  test.each(['helm3', 'helm4'])('a Helm repository and an OCI registry, through %s', async (engine) => {
    const [repository, registry] = await Promise.all([startHelmRepository(charts()), startOciRegistry(charts())]);
    const options = { env: { HELM_BIN: HELM[engine] } };
    const versions = ['--old-version', '1.0.0', '--version', '2.0.0'];
    await succeed(HELM[engine], ['repo', 'add', engine, repository.url]);
    expect(await rulesOf([`${engine}/shop`, `${engine}/shop`, ...versions], options)).toEqual(REJECTED);
    expect(await rulesOf(['shop', 'shop', '--repo', repository.url, ...versions], options)).toEqual(REJECTED);
    expect(
      await rulesOf([`${registry.url}/shop`, `${registry.url}/shop`, '--plain-http', ...versions], options),
    ).toEqual(REJECTED);
    await Promise.all([repository.stop(), registry.stop()]);
  });

  test('manifest files, stdin and folders, which need no Helm', async () => {
    const options = { cwd: files(), env: { HELM_BIN: 'no-such-helm' } };
    expect(await rulesOf(['old.json', 'new.json'], options)).toEqual(REJECTED);
    expect(await rulesOf(['old.json', '-'], { ...options, input: JSON.stringify(reselected()) })).toEqual(REJECTED);
    const folders = [deployment(), reselected()].map((object) =>
      temporaryFolder({ 'app/main.yaml': object, 'notes.yaml': 'a: [' }),
    );
    expect(await rulesOf(folders, options)).toEqual(REJECTED);
  });

  test('kustomizations', async () => {
    const cwd = temporaryFolder({
      'base/main.yaml': deployment(),
      'base/kustomization.yaml': { resources: ['main.yaml'] },
      'overlay/kustomization.yaml': {
        resources: ['../base'],
        labels: [{ pairs: { tier: 'web' }, includeSelectors: true }],
      },
    });
    expect(await rulesOf(['base', 'overlay'], { cwd })).toEqual(REJECTED);
  });
});

describe('values', () => {
  const labelled = () =>
    temporaryChart({ 'templates/main.yaml': JSON.stringify(deployment({ labels: { app: '{{ .Values.app }}' } })) });

  test('apply to both sides, unless --old-values replaces them for the old one', async () => {
    const cwd = temporaryFolder({ 'a,b.yaml': 'app: one' });
    expect(await rulesOf([labelled(), labelled(), '--set', 'app=two'])).toEqual([]);
    expect(
      await rulesOf([labelled(), labelled(), '--set', 'app=two', '--old-values', '-'], { cwd, input: 'app: one' }),
    ).toEqual(REJECTED);
  });

  test('from a pipe reach both sides', async () => {
    const { code } = await execute('bash', [
      '-c',
      '"$0" diff "$1" "$1" -f <(echo "app: one")',
      HERMES_CHECK,
      labelled(),
    ]);
    expect(code).toBe(0);
  });
});

describe('the report', () => {
  test('--fail-on sets the exit code, and several formats come from one run', async () => {
    const cwd = files();
    const { code, stdout } = await hermesCheck(
      ['diff', 'old.json', 'new.json', '--fail-on', 'never', '-o', 'json=report.json'],
      { cwd },
    );
    expect(code).toBe(0);
    expect(stdout).toMatch(/^PASS: .*1 error/m);
    expect(JSON.parse(readFileSync(`${cwd}/report.json`, 'utf8'))).toMatchObject({ schemaVersion: 1, verdict: 'pass' });
  });

  test('--show-diff adds the change', async () => {
    const { stdout } = await hermesCheck(['diff', 'old.json', 'new.json', '--show-diff'], { cwd: files() });
    expect(stdout).toMatch(/^ +\+ +tier: web$/m);
  });

  test('has colour only on a terminal, and not under NO_COLOR', async () => {
    const cwd = files();
    const onTerminal = (env) =>
      execute('script', ['-qec', `'${HERMES_CHECK}' diff old.json new.json`, '/dev/null'], {
        cwd,
        env: { TERM: 'xterm', ...env },
      });
    expect((await onTerminal()).stdout).toContain('\u001b[31mFAIL');
    expect((await onTerminal({ NO_COLOR: '1' })).stdout).not.toContain('\u001b[31m');
    expect(await hermesCheck(['diff', 'old.json', 'new.json'], { cwd })).toMatchObject({
      stdout: expect.not.stringContaining('\u001b'),
      stderr: '',
    });
  });

  test("a chart's text cannot steer the terminal or a CI runner", async () => {
    const name = 'a\u001b[2J\n::error::b';
    const cwd = temporaryFolder({ 'old.json': deployment({ name }), 'new.json': deployment() });
    const { stdout } = await hermesCheck(['diff', 'old.json', 'new.json'], { cwd });
    expect(stdout).toContain('a\\u001b[2J');
    expect(stdout).not.toMatch(/^\s*::/m);
  });
});

describe('bad input exits 2 with one line that names the cause', () => {
  const good = {
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'templates/main.yaml': configMapTemplate('a: b'),
  };
  const folder = (name, content) => Object.entries(content).map(([path, text]) => [`${name}/${path}`, text]);
  const workspace = () =>
    temporaryFolder({
      ...Object.fromEntries([
        ...folder('chart', good),
        ...folder('failing', { ...good, 'templates/main.yaml': '{{ fail "no" }}' }),
        ...folder('needy', {
          ...good,
          'Chart.yaml': `${good['Chart.yaml']}dependencies: [{name: db, version: 1.0.0}]\n`,
        }),
      ]),
      'good.json': deployment(),
      'broken.yaml': 'apiVersion: v1\nkind: Service\nmetadata:\n\tname: a\n',
      'list.yaml': '- a\n',
      'empty/README.md': '',
      'none.yaml': '# nothing\n---\n{apiVersion: v1, kind: List, items: []}\n',
      'fake.tgz': 'text',
    });

  test.each([
    ['diff missing.yaml good.json', 'missing.yaml: no such file or directory'],
    ['diff good.json broken.yaml', 'broken.yaml:4: invalid YAML'],
    ['diff good.json list.yaml', 'list.yaml:1: not a Kubernetes manifest'],
    ['diff good.json empty', 'empty: it holds no chart, kustomization or manifests'],
    ['diff good.json -', '<stdin>: it holds no objects'],
    ['diff none.yaml good.json', 'none.yaml: it holds no objects'],
    ['diff chart fake.tgz', 'fake.tgz: not a chart archive'],
    ['diff chart nowhere/shop', 'nowhere/shop is no file or folder, and pulling it failed'],
    ['diff chart needy', 'missing in charts/ directory: db'],
    ['diff failing chart', 'the old chart does not render'],
    ['diff chart chart -f missing.yaml', 'missing.yaml: no such file or directory'],
    ['diff chart chart -f broken.yaml', 'broken.yaml:4: invalid YAML'],
    ['diff chart chart -f list.yaml', 'list.yaml:1: values must be a map'],
    ['diff chart chart --set a', 'could not read the values'],
    ['diff chart chart --objects broken.yaml', 'broken.yaml:4: invalid YAML'],
    ['diff chart chart --kube-version new', '"new" is not a version of kubernetes'],
    ['diff chart chart --today 2026-02-30', 'It must be a date'],
    ['diff chart chart -o jsno', 'did you mean "json"?'],
    ['diff chart chart --objcts x', 'Did you mean --objects?'],
    ['diff good.json good.json --set a=b', 'neither side is a chart'],
    ['diff - -', 'only one side can come from stdin'],
    ['diff chart', "missing required argument 'new'"],
    ['shop chart', 'no cluster is configured'],
    ['shop chart --kubeconfig broken.yaml', 'broken.yaml: not a kubeconfig'],
  ])('%s', async (line, cause) => {
    const { code, stdout, stderr } = await hermesCheck(line.split(' '), { cwd: workspace() });
    expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
    expect(stderr).toMatch(/^hermes-check: .+\n$/);
    expect(stderr).toContain(cause);
  });

  test('a missing Helm', async () => {
    const { code, stderr } = await hermesCheck(['diff', 'chart', 'chart'], {
      cwd: workspace(),
      env: { HELM_BIN: 'no-such-helm' },
    });
    expect({ code, stderr }).toEqual({
      code: 2,
      stderr: expect.stringMatching(/^hermes-check: no-such-helm .*PATH\n$/),
    });
  });
});
