import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { objectChangesOf } from '../../src/analysis/changes';
import { redact } from '../../src/model/redact';
import { diffEntries } from '../../src/report/changes/entries';
import { describeFolded, highlightRows, shownChanges } from '../../src/report/changes/overview';
import { withIgnoredFolded } from '../../src/verdict/ignored-changes';
import { upgradeOf } from '../support/upgrade';
import { patched } from './patch';

const changes = (old, next, more = {}) => objectChangesOf(upgradeOf({ old, new: next, ...more }));
const diffLinesOf = (change) => diffEntries([change])[0].lines;
const pathsOf = (old, next) =>
  changes(old, next).flatMap(({ fields }) => fields.map(({ op, path }) => `${op} ${path}`));
const object = (apiVersion, kind, rest, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'shop', ...metadata },
  ...rest,
});
const deployment = (container = {}, spec = {}, metadata = {}) =>
  object('apps/v1', 'Deployment', {
    spec: {
      selector: { matchLabels: { app: 'shop' } },
      template: {
        metadata: { labels: { app: 'shop' }, ...metadata },
        spec: { containers: [{ name: 'app', image: 'shop:1', ...container }] },
      },
      ...spec,
    },
  });
const variables = (...names) => ({ env: names.map((name) => ({ name, value: name.toLowerCase() })) });
const role = (...rules) =>
  object('rbac.authorization.k8s.io/v1', 'Role', {
    rules: rules.map(([resources, verbs]) => ({ apiGroups: [''], resources, verbs })),
  });
const CONTAINER = 'spec.template.spec.containers[name=app]';

describe('what means the same is no change', () => {
  test.each([
    [
      'a default that is spelt out',
      deployment(),
      deployment({ imagePullPolicy: 'IfNotPresent', env: null }, { replicas: 1 }),
    ],
    [
      'a quantity',
      deployment({ resources: { limits: { memory: '1Gi' } } }),
      deployment({ resources: { limits: { memory: '1024Mi' } } }),
    ],
    ['the order of variables', deployment(variables('A', 'B')), deployment(variables('B', 'A'))],
    ['regrouped rules', role([['pods', 'services'], ['get']]), role([['services'], ['get']], [['pods'], ['get']])],
    [
      'stringData for data',
      object('v1', 'Secret', { data: { a: btoa('x') } }),
      object('v1', 'Secret', { stringData: { a: 'x' } }),
    ],
    [
      'a namespace that is written out',
      deployment(),
      { ...deployment(), metadata: { namespace: 'team', name: 'shop' } },
    ],
  ])('%s', (_, old, next) => expect(changes(old, next)).toEqual([]));
});

test('items pair by their keys, and an unknown field shows though the server would drop it', () => {
  const old = deployment({ ...variables('A', 'B'), ports: [{ name: 'http', containerPort: 80 }] });
  const next = deployment({
    env: [{ name: 'C' }, { name: 'B', value: '2' }],
    ports: [{ name: 'web', containerPort: 80 }],
    resourcez: {},
  });
  expect(pathsOf(old, next)).toEqual([
    `replace ${CONTAINER}.env[name=B].value`,
    `remove ${CONTAINER}.env[name=A]`,
    `add ${CONTAINER}.env[name=C]`,
    `replace ${CONTAINER}.ports[name=http].name`,
    `add ${CONTAINER}.resourcez`,
  ]);
});

test('the order of variables counts where one uses another', () => {
  const [first, second] = [
    { name: 'A', value: 'a' },
    { name: 'B', value: '$(A)' },
  ];
  expect(pathsOf(deployment({ env: [first, second] }), deployment({ env: [second, first] }))).toHaveLength(2);
});

test('the fields turn any old object into the new one', () => {
  const scalar = fc.constantFrom('a', 'b', 'x/y~', 1, 2, true);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      fc.array(tie('map'), { maxLength: 4 }),
      fc.array(scalar, { maxLength: 3 }),
      tie('map'),
    ),
    map: fc.dictionary(fc.constantFrom('name', 'port', 'routes', 'a/b', 'c~'), tie('value'), {
      maxKeys: 3,
      noNullPrototype: true,
    }),
  }));
  const check = (before, after) => {
    const [old, next] = [before, after].map((spec) => object('example.test/v1', 'Cart', { spec }));
    expect(patched(old, changes(old, next)[0]?.fields ?? [])).toEqual(next);
  };
  fc.assert(fc.property(value, value, check), { seed: 1, numRuns: 400 });
});

test('a Secret shows which keys change, and no data', () => {
  const [change] = changes(
    object('v1', 'Secret', { stringData: { user: 'u1', pin: '12', old: 'o1' } }),
    object('v1', 'Secret', { data: { user: btoa('u1'), pin: btoa('34'), new: btoa('n1') } }),
  );
  expect(change.fields.map(({ op, path }) => `${op} ${path}`)).toEqual([
    'replace data.pin',
    'add data.new',
    'remove data.old',
  ]);
  expect(JSON.stringify(change)).not.toMatch(/12|34|o1|n1|MzQ|bjE/);
  expect(diffLinesOf(change).map((line) => line.split(':')[0])).toEqual(['@ data', '~ pin', '+ new', '- old']);
});

test('version labels, checksums and random output fold into a count, and a selector never does', () => {
  const stamped = (version, checksum) => ({
    labels: { 'helm.sh/chart': `shop-${version}` },
    annotations: { 'checksum/config': checksum.repeat(64), roll: 'x' },
  });
  const random = new Map([['Deployment.apps/team/shop', [['spec', 'template', 'metadata', 'annotations', 'roll']]]]);
  const found = changes(deployment({}, {}, stamped('1', 'a')), deployment({}, {}, stamped('2', 'b')), {
    evidence: { random },
  });
  expect(found[0].fields.map(({ folded }) => folded)).toEqual(['version', 'checksum', 'random']);
  expect([shownChanges(found), describeFolded(found)]).toEqual([
    [],
    expect.stringMatching(/1 version.*1 checksum.*1 random/),
  ]);

  const selecting = (version) => deployment({}, { selector: { matchLabels: { version } } });
  expect(shownChanges(changes(selecting('1'), selecting('2')))).toHaveLength(1);
});

test('what people look for comes first', () => {
  const claim = (storage) => object('v1', 'PersistentVolumeClaim', { spec: { resources: { requests: { storage } } } });
  const service = (port) => object('v1', 'Service', { spec: { ports: [{ port }] } });
  const rows = highlightRows(
    changes(
      [deployment(), claim('1Gi'), service(80), role([['pods'], ['get']])],
      [
        deployment({ image: 'shop:2', resources: { limits: { cpu: 1 } } }, { replicas: 3 }),
        claim('2Gi'),
        service(81),
        role([['pods'], ['list']]),
      ],
    ),
  );
  expect(rows.map(({ topic, change }) => `${topic}: ${change}`)).toEqual([
    'image: shop:1 → 2',
    'replicas: 1 → 3',
    'resources: new: limits cpu=1',
    'ports: ClusterIP 80 → ClusterIP 81',
    'storage: 1Gi → 2Gi',
    'permissions: can now list pods; can no longer get pods',
  ]);
});

test('a file in a ConfigMap gets a line diff', () => {
  const config = (middle) =>
    object('v1', 'ConfigMap', { data: { 'app.ini': ['a', 'b', 'c', middle, 'd', 'e', 'f'].join('\n') } });
  const lines = diffLinesOf(changes(config('\told'), config('\tnew'))[0]).map((line) =>
    line.replace(/\s+/g, ' ').trim(),
  );
  expect(lines).toEqual(['@ data', 'app.ini: |', '…', 'b', 'c', '- old', '+ new', 'd', 'e']);
});

test('a CRD shows its changed fields, not its text', () => {
  const crd = (properties) =>
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
      spec: {
        group: 'example.test',
        names: { kind: 'Cart' },
        versions: [{ name: 'v1', schema: { openAPIV3Schema: { properties: { spec: { properties } } } } }],
      },
    });
  const old = crd({ size: { maximum: 3, description: 'Old.' }, wrap: { type: 'boolean' } });
  const next = crd({ size: { maximum: 5, description: 'New.' }, description: { type: 'string' } });
  expect(diffLinesOf(changes(old, next)[0]).slice(1)).toEqual([
    '- spec.wrap',
    '~ spec.size.maximum: 3 → 5',
    '+ spec.description',
  ]);
  expect(diffLinesOf(changes([], next)[0]).join()).not.toContain('maximum');
});

test("hooks and crds/ are marked, and the config's paths are folded but kept", () => {
  const found = changes(
    { resources: deployment() },
    { resources: deployment({ image: 'shop:2', args: ['-v'] }), hooks: object('batch/v1', 'Job', {}) },
  );
  const { changes: folded } = withIgnoredFolded({ name: 'shop', changes: found }, [
    { path: '*.args' },
    { resource: 'Job/*' },
  ]);
  expect(folded).toMatchObject([
    {
      fields: [
        { path: `${CONTAINER}.image`, folded: undefined },
        { path: `${CONTAINER}.args`, folded: 'ignored', after: ['-v'] },
      ],
    },
    { action: 'added', untracked: 'hook', folded: 'ignored' },
  ]);
});

test('a change that many objects share is shown once', () => {
  const maps = (labels) => ['a', 'b', 'c'].map((name) => object('v1', 'ConfigMap', {}, { name, labels }));
  const entries = diffEntries(changes(maps({ app: 'shop' }), maps({ app: 'shop', tier: 'web' })));
  expect(entries).toMatchObject([
    { lines: ['@ metadata.labels', '+ tier: web', expect.stringMatching(/team\/a.*team\/b.*team\/c/)] },
  ]);
});

test('a secret too short to search for is hidden by its place, and what only names one stays readable', () => {
  const reference = { name: 'DB_TOKEN', valueFrom: { secretKeyRef: { name: 'db', key: 'auth' } } };
  const secret = object('v1', 'Secret', { type: 'Opaque', stringData: { pin: '77' } });
  const found = changes(deployment({ env: [{ name: 'PASSWORD', value: '55' }] }), [
    deployment({ env: [{ name: 'PASSWORD', value: '66' }, reference] }),
    secret,
  ]);
  const [workload, added] = redact({ targets: [{ name: 'shop', changes: found }] }).targets[0].changes;
  expect(JSON.stringify([workload, added])).not.toMatch(/55|66|77/);
  expect([workload.fields[1].after, added.after.type]).toEqual([reference, 'Opaque']);
});
