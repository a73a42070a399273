import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster';
import { temporaryChart, temporaryFolder } from '../support/files';
import { HELM, hermesCheck, reportOf, succeed } from '../support/programs';
import { deployment, object, textOf } from '../support/registry';

const version = (name, storage) => ({
  name,
  storage,
  served: true,
  schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
});
const CRD = object(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  {
    spec: {
      group: 'external-secrets.io',
      scope: 'Namespaced',
      names: { kind: 'SecretStore', plural: 'secretstores' },
      versions: [version('v1', true), version('v1beta1', false)],
    },
  },
  { name: 'secretstores.external-secrets.io' },
);
const store = (name, apiVersion = 'v1beta1') =>
  textOf(object(`external-secrets.io/${apiVersion}`, 'SecretStore', { spec: { a: 1 } }, { name }));

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await cluster.kubectl(['apply', '-f', '-'], textOf(CRD));
  await cluster.kubectl(['wait', '--for=condition=Established', `crd/${CRD.metadata.name}`]);
  await cluster.kubectl(['apply', '-f', '-'], `${store('applied')}---\n${store('current', 'v1')}`);
  await cluster.kubectl(['apply', '--server-side', '--field-manager=syncer', '-f', '-'], store('synced'));
  await cluster.kubectl(
    ['create', '-f', '-'],
    textOf(deployment({ serviceAccountName: 'a', nodeSelector: { 'beta.kubernetes.io/os': 'linux' } })),
  );
  const finalizer = '{"metadata":{"finalizers":["example.test/a"]}}';
  await cluster.kubectl(['patch', 'secretstores.v1beta1.external-secrets.io/current', '--type=merge', '-p', finalizer]);
  const chart = temporaryChart(
    { 'templates/store.yaml': store('released') },
    { name: 'cert-manager', version: '1.16.0' },
  );
  await succeed(HELM.helm4, ['install', 'certs', chart, '--set', 'installCRDs=true'], { env: cluster.env });
});
afterAll(() => cluster?.stop());

test('finds uses in stored releases and live objects, and says where it saw each', async () => {
  const { code, findings, notChecked } = await reportOf(['scan', '--cluster', '--target', 'external-secrets=0.17.0'], {
    env: cluster.env,
  });
  const seen = findings.map(
    ({ rule, resource, message }) => `${rule} ${resource?.name} ${/Seen in (.*)\./.exec(message)?.[1]}`,
  );
  expect([code, notChecked]).toEqual([1, []]);
  expect(seen.sort()).toEqual([
    'deprecated-field shop undefined',
    'deprecated-values-key undefined the values of revision 1 of the Helm release default/certs',
    'removed-api applied the last-applied annotation',
    'removed-api released revision 1 of the Helm release default/certs',
    'removed-api synced managedFields, written by syncer',
  ]);
});

test('-n keeps to one namespace', async () => {
  expect(await reportOf(['scan', '--cluster', '-n', 'kube-system'], { env: cluster.env })).toMatchObject({
    code: 0,
    findings: [],
  });
});

test('what may not be read does not pass', async () => {
  await cluster.kubectl(['create', 'serviceaccount', 'nobody']);
  const env = { KUBECONFIG: await cluster.kubeconfigOfAccount('default', 'nobody') };
  const { code, notChecked } = await reportOf(['scan', '--cluster'], { env, cwd: temporaryFolder() });
  expect([code, notChecked[0].what]).toEqual([2, 'stored Helm releases']);
});

describe('before an upgrade of Kubernetes', () => {
  const PASSWORD = 'Zq7-hunter2-Xw91';
  const from = (minor, text) =>
    `{{ if semverCompare ">=1.${minor}-0" .Capabilities.KubeVersion.Version }}${text}{{ end }}`;
  const cronJob = textOf(object('batch/v1beta1', 'CronJob', {}, { name: 'nightly' }));
  const CHARTS = {
    capped: [{}, { kubeVersion: '>=1.30.0-0, <1.35.0-0' }],
    failing: [{ 'templates/a.yaml': from(35, '{{ fail (print "no " .Values.password) }}') }],
    unserved: [{ 'templates/a.yaml': from(35, `\n${cronJob}`) }],
    stuck: [{ 'templates/a.yaml': '{{ if .Release.IsUpgrade }}{{ fail "install only" }}{{ end }}' }],
    ready: [{ 'templates/a.yaml': '{{ if not (lookup "v1" "Namespace" "" "next") }}{{ fail "lost" }}{{ end }}' }],
    umbrella: [
      {
        'templates/a.yaml': '# {{ include "common.name" . }}',
        'charts/common/Chart.yaml': 'apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library\n',
        'charts/common/templates/_a.tpl': '{{ define "common.name" }}a{{ end }}',
      },
    ],
  };
  const scan = (args, env = {}) => reportOf(['scan', '--cluster', ...args], { env: { ...cluster.env, ...env } });

  beforeAll(async () => {
    await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: 'next' } });
    for (const [name, kubeletVersion] of Object.entries({ new: 'v1.32.1-eks-1', old: 'v1.31.0', older: 'v1.30.0' }))
      await cluster.request('POST', '/api/v1/nodes', { metadata: { name }, status: { nodeInfo: { kubeletVersion } } });
    await Promise.all(
      Object.entries(CHARTS).map(([name, [files, metadata]]) => {
        const chart = temporaryFolder({
          'Chart.yaml': { apiVersion: 'v2', name, version: '1.0.0', ...metadata },
          ...files,
        });
        return succeed(HELM.helm4, ['install', name, chart, '-n', 'next', `--set=password=${PASSWORD}`], {
          env: cluster.env,
        });
      }),
    );
  });

  test.each(['helm3', 'helm4'])('%s: names the releases and Nodes, and marks what is broken already', async (helm) => {
    const report = await scan(['-A', '--kube-version', '1.35'], { HELM_BIN: HELM[helm] });
    const errors = report.findings
      .filter(({ severity }) => severity === 'error')
      .map(({ rule, resource, message }) => `${rule} ${resource.name}${/already/.test(message) ? ' already' : ''}`);
    expect(errors.sort()).toEqual([
      'chart-refuses-kubernetes capped',
      'kubelet-skew old',
      'kubelet-skew older already',
      'next-render-fails failing',
      'next-render-fails nightly',
      'next-render-fails stuck already',
    ]);
    expect(report.targets).toMatchObject([{ kubeVersion: '1.35.0', scanned: { releases: 7, nodes: 3 } }]);
    expect(report.notChecked).toMatchObject([{ what: expect.stringContaining('next/umbrella'), limit: 'not-given' }]);
    expect(JSON.stringify(report)).not.toContain(PASSWORD);
  });

  test('a Helm that fails is no pass', async () => {
    const { code, notChecked } = await scan(['-n', 'default', '--kube-version', '1.35'], { HELM_BIN: 'false' });
    expect([code, notChecked.map(({ blocking }) => blocking)]).toEqual([2, [true]]);
  });

  test("keeps to the namespace that Helm took off the plugin's command line", async () => {
    const { targets } = await scan([], { HELM_PLUGIN_NAME: 'hermes-check', HELM_NAMESPACE: 'next' });
    expect(targets[0].scanned).toMatchObject({ namespace: 'next', releases: 6 });
  });

  test.each([
    [['scan', '--cluster', '-n', 'nxet'], 'nxet'],
    [['scan', '--cluster', '--kube-version', '135'], '135'],
    [['migrate', '--dry-run', '--target', 'k8s=135'], '135'],
    [['audit', '--list', '--kube-version', '135'], '135'],
  ])('refuses %j', async (args, named) => {
    const { code, stderr } = await hermesCheck(args, { env: cluster.env, cwd: temporaryFolder() });
    expect([code, stderr]).toEqual([2, expect.stringContaining(named)]);
  });
});
