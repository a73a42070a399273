// What later releases turn on, held against a 1.34 server that has those gates on.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { serverSchemasFor } from '../../src/gather/server-schemas';
import { builtInApis } from '../../src/kubernetes/discovery';
import { applyRules } from '../../src/rules/apply';
import { connectToCluster } from '../../src/sources/cluster/client';
import { startCluster } from '../support/cluster';
import { findingsOf, resourcesOf } from '../support/upgrade';

const GATES = [
  'StrictIPCIDRValidation',
  'RelaxedServiceNameValidation',
  'ContainerRestartRules',
  'ImageVolume',
  'EnvFiles',
  'HPAScaleToZero',
];
let cluster;

beforeAll(async () => {
  cluster = await startCluster({ flags: [`--feature-gates=${GATES.map((gate) => `${gate}=true`).join(',')}`] });
});
afterAll(() => cluster.stop());

const object = (apiVersion, kind, spec, name = 'shop') => ({ apiVersion, kind, metadata: { name }, spec });
const service = (spec, name) => object('v1', 'Service', { ports: [{ port: 80 }], ...spec }, name);
const policy = (cidr) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', { podSelector: {}, ingress: [{ from: [{ ipBlock: { cidr } }] }] });
const pod = (container, spec) =>
  object('v1', 'Pod', { containers: [{ name: 'app', image: 'shop', ...container }], ...spec });
const scaler = (metrics) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' },
    minReplicas: 0,
    maxReplicas: 2,
    metrics,
  });
const onExit = [{ action: 'Restart', exitCodes: { operator: 'In', values: [42] } }];
const refusalsOf = (manifest, kubeVersion, more) =>
  findingsOf(applyRules, { new: manifest, cluster: { kubeVersion, apis: builtInApis(kubeVersion), ...more } }).filter(
    ({ effect }) => effect === 'rejected',
  );

test.each([
  ...[
    '192.168.1.0/24',
    '192.168.1.5/24',
    '010.0.0.0/8',
    '10.0.0.0/08',
    'fd00::/64',
    'fd00::1/64',
    '::ffff:10.0.0.0/104',
    '::/0',
  ].map((cidr) => [cidr, policy(cidr)]),
  ['a leading zero in an external IP', service({ externalIPs: ['192.168.001.5'] })],
  ['host bits in a source range', service({ type: 'LoadBalancer', loadBalancerSourceRanges: [' 10.0.0.1/8'] })],
  ['a mapped host alias', pod({}, { hostAliases: [{ ip: '::ffff:10.0.0.1', hostnames: ['a'] }] })],
  ['a Service that starts with a digit', service({}, '3scale')],
  [
    'an Ingress that names one',
    object('networking.k8s.io/v1', 'Ingress', {
      defaultBackend: { service: { name: '3scale', port: { number: 80 } } },
    }),
  ],
  ["a container's restart policy", pod({ restartPolicy: 'Never', restartPolicyRules: onExit })],
  ['a misspelt one', pod({ restartPolicy: 'never' })],
  ['restart rules without one', pod({ restartPolicyRules: onExit })],
  [
    'an image volume',
    pod(
      { volumeMounts: [{ name: 'model', mountPath: '/model' }] },
      { volumes: [{ name: 'model', image: { reference: 'model:1' } }] },
    ),
  ],
  ['scaling to zero on CPU', scaler(undefined)],
  [
    'scaling to zero on a queue',
    scaler([{ type: 'External', external: { metric: { name: 'queue' }, target: { type: 'Value', value: '1' } } }]),
  ],
])('%s', async (_, manifest) => {
  const { apiVersion, plural } = builtInApis('1.34.3').find(
    (api) => api.kind === manifest.kind && api.apiVersion === manifest.apiVersion,
  );
  const { status, body } = await cluster.request(
    'POST',
    `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/namespaces/default/${plural}?dryRun=All`,
    manifest,
  );
  const declared = Object.fromEntries(GATES.map((gate) => [gate, true]));
  const refused = [
    refusalsOf(manifest, '1.34.3', { featureGates: declared }),
    refusalsOf(manifest, '1.36.0', { featureGates: { HPAScaleToZero: true } }),
  ];
  expect(
    refused.map(({ length }) => length > 0),
    body.message,
  ).toEqual([status !== 201, status !== 201]);
});

test('a refusal names the gate that would lift it', () => {
  expect(refusalsOf(scaler(undefined), '1.34.3')).toMatchObject([
    { message: expect.stringContaining('HPAScaleToZero') },
  ]);
});

test("a cluster's own schema decides on a field that the model of its version lacks", async () => {
  Object.assign(process.env, cluster.env);
  // The server stands in for one of 1.27, whose model has no `hostnameOverride`.
  const client = Object.assign(await connectToCluster(), { gitVersion: async () => 'v1.27.3' });
  const manifest = pod({ resourcez: {} }, { hostnameOverride: 'shop' });
  const schemas = await serverSchemasFor(resourcesOf(manifest), '1.27.3', client);
  expect(refusalsOf(manifest, '1.27.3')).toHaveLength(2);
  expect(refusalsOf(manifest, '1.27.3', { schemas }).map(({ path }) => path)).toEqual(['spec.containers[0].resourcez']);
});
