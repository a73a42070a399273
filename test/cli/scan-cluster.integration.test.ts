import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from '../support/cluster';
import { temporaryChart, temporaryFolder } from '../support/files';
import { HELM, reportOf, succeed } from '../support/programs';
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
