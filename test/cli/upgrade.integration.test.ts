import { randomUUID } from 'node:crypto';
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { formatYaml } from '../../src/yaml/format';
import { shop as versionOfShop } from '../fix/charts';
import { startHelmRepository } from '../support/chart-servers';
import { startCluster } from '../support/cluster';
import { temporaryChart, temporaryFolder } from '../support/files';
import { configMapTemplate, deployment, raisedRules, reselected } from '../support/objects';
import { HELM, ROOT, execute, succeed } from '../support/programs';

const DEMO = join(ROOT, 'fixtures/demo');
const NO_KUBECONFIG = { KUBECONFIG: '/nowhere' };

let cluster, auditLog, plugins;
beforeAll(async () => {
  const audit = temporaryFolder({
    'policy.yaml': {
      apiVersion: 'audit.k8s.io/v1',
      kind: 'Policy',
      omitStages: ['RequestReceived'],
      rules: [{ level: 'Metadata', users: ['admin'] }],
    },
  });
  auditLog = join(audit, 'audit.log');
  cluster = await startCluster({ flags: [`--audit-policy-file=${audit}/policy.yaml`, `--audit-log-path=${auditLog}`] });
  plugins = temporaryFolder();
  for (const part of ['plugin.yaml', 'bin', 'dist/hermes-check.js'])
    cpSync(join(ROOT, part), join(plugins, 'hermes-check', part), { recursive: true });
});
afterAll(() => cluster?.stop());

const shop = (object, version = '1.0.0', files = {}) =>
  temporaryChart({ 'templates/main.yaml': object, ...files }, { version });

describe.each(['helm3', 'helm4'])('as a plugin of %s', (engine) => {
  const environment = (more) => ({ env: { ...cluster.env, HELM_PLUGINS: plugins, ...more } });
  const helm = (args, env = {}) => execute(HELM[engine], args, environment(env));

  /** A release in a namespace of its own, and ways to ask about it. */
  async function installed(chart, ...flags) {
    const namespace = `t-${randomUUID().slice(0, 8)}`;
    await succeed(
      HELM[engine],
      ['install', 'shop', chart, '-n', namespace, '--create-namespace', ...flags],
      environment(),
    );
    const check = async (next, more = [], env = {}) => {
      const { code, stdout, stderr } = await helm(
        ['hermes-check', 'shop', next, '-n', namespace, ...more, '-o', 'json'],
        env,
      );
      return { code, stderr, ...(stdout && JSON.parse(stdout)) };
    };
    return { namespace, check, upgrade: (next, ...more) => helm(['upgrade', 'shop', next, '-n', namespace, ...more]) };
  }

  test.runIf(engine === 'helm4')(
    '--fix rewrites a file, and prints flags for stored values that Helm then takes',
    async () => {
      const [old, next] = [1, 2].map(versionOfShop);
      const file = join(temporaryFolder({ 'values.yaml': 'greeting: hi\n' }), 'values.yaml');
      const release = await installed(old, '-f', file);
      const fixed = await release.check(next, ['-f', file, '--fix']);
      expect([raisedRules(fixed), readFileSync(file, 'utf8')]).toEqual([[], 'server:\n  greeting: hi\n']);

      const stored = await release.check(next, ['--fix']);
      expect(stored.code).toBe(1);
      expect((await release.upgrade(next, ...stored.targets[0].fix.flags.add.join(' ').split(' '))).code).toBe(0);
      const { stdout } = await helm(['get', 'values', 'shop', '-n', release.namespace, '-o', 'json']);
      expect(JSON.parse(stdout)).toEqual({ server: { greeting: 'hi' } });
    },
  );

  test('finds a break on each surface, writes nothing, and Helm then fails as foreseen', async () => {
    const loggedBefore = readFileSync(auditLog, 'utf8').length;
    const values = ['-f', `${DEMO}/values.yaml`];
    const release = await installed(`${DEMO}/shop-1.4.0`, ...values, '--take-ownership');
    const pasted = ['--install', '--wait', '--atomic=true', '--timeout', '5m', '--history-max=3', '--create-namespace'];
    const report = await release.check(`${DEMO}/shop-2.0.0`, [...values, '--objects', `${DEMO}/cart.yaml`, ...pasted]);

    expect(report.code).toBe(1);
    expect(report.targets).toMatchObject([
      { name: 'shop', from: '1.4.0', to: '2.0.0', engine, kubeVersion: '1.34.3', serverSide: engine === 'helm4' },
    ]);
    for (const expected of [
      { surface: 'manifest', effect: 'rejected', path: 'spec.selector' },
      {
        surface: 'values',
        effect: 'regression',
        path: 'resources',
        location: { file: `${DEMO}/values.yaml`, line: 4 },
      },
      { surface: 'crd', effect: 'regression', location: { file: `${DEMO}/cart.yaml`, line: 7 } },
      { surface: 'rbac', effect: 'breaking' },
    ]) {
      expect(report.findings).toContainEqual(expect.objectContaining(expected));
    }

    const requests = readFileSync(auditLog, 'utf8')
      .slice(loggedBefore)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const isQuestion = ({ objectRef }) => objectRef?.resource === 'selfsubjectaccessreviews';
    const verbs = requests
      .filter((one) => one.userAgent === 'hermes-check' && !isQuestion(one))
      .map(({ verb }) => verb);
    expect(new Set(verbs)).toEqual(new Set(['get', 'list']));

    expect((await release.upgrade(`${DEMO}/shop-2.0.0`, ...values)).stderr).toContain('field is immutable');
    await helm(['uninstall', 'shop', '-n', release.namespace]);
  });

  test('a harmless upgrade passes in a few lines', async () => {
    const { namespace } = await installed(shop(deployment()));
    const next = shop(deployment({ container: { image: 'shop:2' } }), '1.1.0');
    const { code, stdout } = await helm(['hermes-check', 'upgrade', 'shop', next, '-n', namespace]);
    expect(code).toBe(0);
    expect(stdout).toMatch(/^shop 1\.0\.0 → 1\.1\.0 .*\nObjects: 1 changed\n\nPASS: .*\n$/);
  });

  test('starts from the deployed revision when a newer one failed, and refuses while one is pending', async () => {
    const release = await installed(shop(deployment()));
    expect((await release.upgrade(shop(reselected(), '2.0.0'))).code).toBe(1);
    expect(await release.check(shop(deployment(), '1.0.1'))).toMatchObject({ code: 0, targets: [{ from: '1.0.0' }] });

    const record = `/api/v1/namespaces/${release.namespace}/secrets/sh.helm.release.v1.shop.v2`;
    const { body } = await cluster.request('GET', record);
    const stored = JSON.parse(gunzipSync(Buffer.from(atob(body.data.release), 'base64')));
    stored.info.status = body.metadata.labels.status = 'pending-upgrade';
    body.data.release = btoa(gzipSync(JSON.stringify(stored)).toString('base64'));
    await cluster.request('PUT', record, body);
    expect(raisedRules(await release.check(shop(deployment(), '1.0.1')))).toEqual(['release-not-upgradable']);
    expect((await release.upgrade(shop(deployment(), '1.0.1'))).stderr).toContain('in progress');
  });

  test('an unknown release is an error, unless it is to be installed', async () => {
    const args = ['hermes-check', 'absent', shop(deployment()), '-n', 'default'];
    const refused = await helm(args);
    expect(refused).toMatchObject({ code: 2, stdout: '' });
    expect(refused.stderr.split('\n')[0]).toMatch(/"absent".*"default".*--install/);
    expect((await helm([...args, '--install'])).code).toBe(0);
  });

  test('a wrong namespace or name leads to the release that exists', async () => {
    const chart = shop(deployment());
    const namespace = `t-${randomUUID().slice(0, 8)}`;
    const name = `cart-${engine}`;
    await succeed(HELM[engine], ['install', name, chart, '-n', namespace, '--create-namespace'], environment());
    const elsewhere = await helm(['hermes-check', name, chart, '-n', 'default']);
    const misspelt = await helm(['hermes-check', `crat-${engine}`, chart, '-n', namespace]);
    expect(elsewhere.stderr).toMatch(new RegExp(`"${namespace}".*--install`));
    expect(misspelt.stderr).toMatch(new RegExp(`"${name}".*--install`));
    expect([elsewhere.code, misspelt.code]).toEqual([2, 2]);
  });

  test('--take-ownership decides whether an existing object is adopted', async () => {
    const release = await installed(shop(deployment()));
    await cluster.kubectl(['-n', release.namespace, 'create', 'configmap', 'shop']);
    const next = shop(deployment(), '1.1.0', { 'templates/settings.yaml': configMapTemplate('a: b') });
    expect(raisedRules(await release.check(next))).toEqual(['object-not-owned']);
    expect((await release.check(next, ['--take-ownership'])).code).toBe(0);
  });

  test('lookup sees the live cluster, and .Release.Revision is the next one', async () => {
    const job = `apiVersion: batch/v1
kind: Job
metadata: {name: "migrate-{{ .Release.Revision }}"}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "shop:{{ .Chart.Version }}"}]}}}
{{ if and .Release.IsUpgrade (not (lookup "v1" "ConfigMap" .Release.Namespace "licence")) }}{{ fail "no licence" }}{{ end }}`;
    const release = await installed(shop(job));
    expect((await release.check(shop(job, '2.0.0'))).findings[0].message).toContain('no licence');
    await cluster.kubectl(['-n', release.namespace, 'create', 'configmap', 'licence']);
    expect(await release.check(shop(job, '2.0.0'))).toMatchObject({
      code: 0,
      targets: [{ objects: { added: 1, removed: 1 } }],
    });
  });

  test('pulls from a repository with credentials', async () => {
    const repository = await startHelmRepository([shop(reselected(), '2.0.0')], { login: 'reader:open-sesame' });
    const release = await installed(shop(deployment()));
    const flags = ['--repo', repository.url, '--version', '^2', '--username', 'reader'];
    expect(raisedRules(await release.check('shop', [...flags, '--password', 'open-sesame']))).toEqual([
      'immutable-field-changed',
    ]);
    expect(await release.check('shop', [...flags, '--password', 'wrong'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('401'),
    });
    repository.stop();
  });

  test('judges what the post-renderer makes', async () => {
    const script = '#!/bin/sh\nexec sed "s/\\(app.*\\)shop/\\1$1/"\n';
    const folder = temporaryFolder({ 'relabel.sh': script });
    chmodSync(`${folder}/relabel.sh`, 0o755);
    const runtimeConfig = { platformCommand: [{ command: `${folder}/relabel.sh` }] };
    const withRenderer = temporaryFolder({
      'relabel/plugin.yaml': {
        apiVersion: 'v1',
        type: 'postrenderer/v1',
        name: 'relabel',
        version: '1.0.0',
        runtime: 'subprocess',
        runtimeConfig,
      },
    });
    cpSync(plugins, withRenderer, { recursive: true });

    const chart = shop(formatYaml(deployment()));
    const release = await installed(chart);
    const [renderer, env] =
      engine === 'helm3' ? [`${folder}/relabel.sh`, {}] : ['relabel', { HELM_PLUGINS: withRenderer }];
    const report = await release.check(chart, ['--post-renderer', renderer, '--post-renderer-args', 'store'], env);
    expect(raisedRules(report)).toEqual(['immutable-field-changed']);
  });

  test("reaches the cluster that Helm's own flags name, as the user that they name", async () => {
    const chart = shop(deployment());
    const release = await installed(chart);
    const direct = ['--kube-apiserver', cluster.url, '--kube-token', cluster.token];
    expect((await release.check(chart, [...direct, '--kube-ca-file', cluster.caFile], NO_KUBECONFIG)).code).toBe(0);
    expect((await release.check(chart, [...direct, '--kube-insecure-skip-tls-verify=true'], NO_KUBECONFIG)).code).toBe(
      0,
    );
    expect((await release.check(chart, direct, NO_KUBECONFIG)).stderr).toContain('certificate');
    expect((await release.check(chart, ['--kube-tls-server-name', 'other.example'])).stderr).toContain('other.example');
    expect((await release.check(chart, ['--kube-context', 'other'])).stderr).toContain('no context "other"');
    expect((await release.check(chart, ['--kube-as-user', 'ada'])).stderr).toContain('User "ada" cannot list');
    expect((await release.check(chart, ['--kube-as-user', 'ada', '--kube-as-group', 'system:masters'])).code).toBe(0);
  });

  test('reads releases that are stored in ConfigMaps', async () => {
    const env = { HELM_DRIVER: 'configmap' };
    await helm(['install', engine, shop(deployment({ name: engine })), '-n', 'default'], env);
    const { stdout } = await helm(['hermes-check', engine, shop(reselected({ name: engine })), '-n', 'default'], env);
    expect(stdout).toContain('[immutable-field-changed]');
  });

  test('a full quota is foreseen, and --server-dry-run has the server say so', async () => {
    const release = await installed(shop(deployment()));
    const quotas = `/api/v1/namespaces/${release.namespace}/resourcequotas`;
    const hard = { configmaps: '0' };
    const { body } = await cluster.request('POST', quotas, { metadata: { name: 'none' }, spec: { hard } });
    await cluster.request('PUT', `${quotas}/none/status`, { ...body, status: { hard, used: hard } });
    const next = shop(deployment(), '1.1.0', { 'templates/settings.yaml': configMapTemplate('a: b') });
    expect((await release.check(next)).findings).toMatchObject([
      { effect: 'rejected', resource: { kind: 'ConfigMap' } },
    ]);
    expect((await release.check(next, ['--server-dry-run'])).findings).toContainEqual(
      expect.objectContaining({ rule: 'server-refuses', message: expect.stringContaining('exceeded quota') }),
    );
  });
});

test('Helm 4 stays client-side on a release that Helm 3 made, unless it is told otherwise', async () => {
  const env = { ...cluster.env, HELM_PLUGINS: plugins };
  await succeed(HELM.helm3, ['install', 'legacy', shop(deployment({ name: 'legacy' }))], { env });
  const check = (...flags) =>
    execute(HELM.helm4, ['hermes-check', 'legacy', shop(deployment({ name: 'legacy' })), ...flags], { env });
  expect((await check()).stdout).toContain('Helm 4, client-side apply');
  expect((await check('--server-side=true')).stdout).toContain('Helm 4, server-side apply');
  expect(await check('--server-side=true', '--force-replace')).toMatchObject({ code: 2, stdout: '' });
});
