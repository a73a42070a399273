import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { engineOf } from '../../../src/model/engine';
import { applyRules } from '../../../src/rules/apply';
import { scalarsOf, withValueAt } from '../../../src/util/path';
import { subjectsOf } from '../../kubernetes/differential/subjects';
import { findingsOf } from '../../support/upgrade';
import {
  CONTAINER,
  deployment,
  edit,
  findingsOfEdit,
  job,
  resultsOf,
  rulesOfEdit,
  service,
  statefulSet,
} from './objects';

const TWICE = [
  { name: 'LOG_LEVEL', value: 'info' },
  { name: 'LOG_LEVEL', value: 'debug' },
];
const STRAY_MOUNT = { [`${CONTAINER}.volumeMounts`]: [{ name: 'absent', mountPath: '/data' }] };

describe.each(['helm3', 'helm4'])('invalid-object under %s', (engine) => {
  test.each([
    [deployment, { [`${CONTAINER}.env`]: [{ name: 'PORT', value: 80 }] }, 'env[PORT].value'],
    [deployment, { 'spec.template.metadata.labels.app': 'store' }, 'selector'],
    [deployment, { 'metadata.labels.chart': 'shop-1.2+build' }, 'metadata.labels.chart'],
    [deployment, STRAY_MOUNT, '"absent"'],
    [deployment, { [`${CONTAINER}.resources`]: { requests: { cpu: 1 }, limits: { cpu: '500m' } } }, 'limit'],
    [service, { 'spec.ports.1': { port: 80 } }, '.name'],
    [service, { 'spec.type': 'NodePort', 'spec.ports.0.nodePort': 443 }, 'between 30000 and 32767'],
  ])('$0.kind: $1', (old, changes, text) => {
    expect(findingsOfEdit(old, changes, { engine })).toMatchObject([
      { rule: 'invalid-object', message: expect.stringContaining(text) },
    ]);
  });
});

test('added objects, hooks that run, and the metadata of custom resources are validated', () => {
  const hook = (event) =>
    edit(job, { ...STRAY_MOUNT, metadata: { name: event, annotations: { 'helm.sh/hook': event } } });
  const cart = { apiVersion: 'example.com/v1', kind: 'Cart', metadata: { name: 'Big_Cart' }, spec: { any: 1 } };
  const { findings } = resultsOf({ new: { resources: cart, hooks: ['pre-upgrade', 'pre-install', 'test'].map(hook) } });
  expect(findings.map(({ resource }) => resource.name)).toEqual(['Big_Cart', 'pre-upgrade']);
});

test('a fault that the deployed manifest has too is not checked, rather than blamed on the upgrade', () => {
  const old = edit(deployment, STRAY_MOUNT);
  expect(resultsOf({ old, new: edit(old, { 'spec.replicas': 2 }) })).toMatchObject({
    findings: [],
    notChecked: [{ why: expect.stringContaining('"absent"') }],
  });
});

test('an object whose only change is its version stamp is judged all the same', () => {
  const stamped = (object, chart) => withValueAt(object, ['metadata', 'labels', 'helm.sh/chart'], chart);
  const restamping = (object, chart) => resultsOf({ old: stamped(object, 'shop-1.0.0'), new: stamped(object, chart) });
  expect(restamping(deployment, 'shop-1.1.0')).toMatchObject({ findings: [], notChecked: [] });
  expect(restamping(deployment, 'shop-1.1.0+build').findings).toMatchObject([{ rule: 'invalid-object' }]);
  expect(restamping(edit(deployment, STRAY_MOUNT), 'shop-1.1.0').notChecked).toHaveLength(1);
});

test('pods-refused: an older server stores a StatefulSet whose pods it refuses', () => {
  expect(findingsOfEdit(statefulSet, STRAY_MOUNT, { kubeVersion: '1.29.0' })).toMatchObject([
    { rule: 'pods-refused', effect: 'regression' },
  ]);
  expect(rulesOfEdit(statefulSet, STRAY_MOUNT)).toEqual(['invalid-object']);
  expect(rulesOfEdit(statefulSet, { [`${CONTAINER}.volumeMounts`]: [{ name: 'data', mountPath: '/data' }] })).toEqual(
    [],
  );
});

describe('an unknown field', () => {
  const typo = { [`${CONTAINER}.imagePullPolicyy`]: 'Always' };

  test('is refused server-side and dropped client-side', () => {
    expect(findingsOfEdit(deployment, typo)).toMatchObject([
      { rule: 'unknown-field', fix: expect.stringContaining('Write imagePullPolicy instead') },
    ]);
    expect(findingsOfEdit(deployment, typo, { engine: 'helm3' })).toMatchObject([
      { rule: 'unknown-field-dropped', effect: 'breaking' },
    ]);
  });

  test('that was always there only matters on the move to server-side apply', () => {
    const old = edit(deployment, typo);
    expect(rulesOfEdit(old, { 'spec.replicas': 2 }, { engine: 'helm3' })).toEqual([]);
    expect(rulesOfEdit(old, {}, { engine: engineOf('helm4', { wasServerSide: false }) })).toEqual(['unknown-field']);
  });

  test('depends on the version, and past the newest modelled one still counts', () => {
    const sidecar = {
      'spec.template.spec.initContainers': [{ name: 'proxy', image: 'proxy', restartPolicy: 'Always' }],
    };
    expect(rulesOfEdit(deployment, sidecar, { kubeVersion: '1.25.0' })).toEqual(['unknown-field']);
    expect(rulesOfEdit(deployment, sidecar, { kubeVersion: '1.28.0' })).toEqual([]);
    const results = resultsOf({ old: deployment, new: edit(deployment, typo), kubeVersion: '1.40.0' });
    expect(results).toMatchObject({
      findings: [{ rule: 'unknown-field', message: expect.stringContaining('1.37') }],
      notChecked: [],
    });
  });
});

test('duplicate-list-key: the key of a port includes its protocol', () => {
  const withSecond = (port) => rulesOfEdit(deployment, { [`${CONTAINER}.ports`]: [{ containerPort: 80 }, port] });
  expect(withSecond({ containerPort: 80, protocol: 'TCP' })).toEqual(['duplicate-list-key']);
  expect(withSecond({ containerPort: 80, protocol: 'UDP' })).toEqual([]);
});

test('patch-refused: duplicates that lie apart, once both change', () => {
  const env = [TWICE[0], { name: 'REGION', value: 'north' }, TWICE[1]];
  const old = edit(deployment, { [`${CONTAINER}.env`]: env });
  const changes = { [`${CONTAINER}.env`]: env.map((variable) => ({ ...variable, value: 'other' })) };
  expect(rulesOfEdit(old, changes, { engine: 'helm3' })).toEqual(['patch-refused']);
  expect(rulesOfEdit(old, { [`${CONTAINER}.image`]: 'shop:2' }, { engine: 'helm3' })).toEqual([]);
});

describe("the user's values key", () => {
  const probe = { httpGet: { port: 80 }, tcpSocket: { port: 90 } };
  const findingWith = (merged, changes) => {
    const values = { merged, layers: [{ values: merged, origin: { file: 'values.yaml', lineOf: () => 7 } }] };
    return findingsOf(applyRules, { old: deployment, new: { resources: edit(deployment, changes), values } })[0];
  };

  test.each([
    ['extraEnv[0]', { extraEnv: [TWICE[1]] }, { [`${CONTAINER}.env`]: TWICE }],
    ['env.LOG_LEVEL', { env: { LOG_LEVEL: 'debug' } }, { [`${CONTAINER}.env`]: TWICE }],
    [
      'livenessProbe.tcpSocket',
      { livenessProbe: { tcpSocket: { port: 90 } } },
      { [`${CONTAINER}.livenessProbe`]: probe },
    ],
    ['extraLabels.tier', { extraLabels: { tier: 'web' } }, { 'spec.selector.matchLabels.tier': 'web' }],
    ['replicaCount', { replicaCount: '2', shards: '2' }, { 'spec.replicas': '2' }],
  ])('%s is named, with its line', (key, values, changes) => {
    expect(findingWith(values, changes)).toMatchObject({
      message: expect.stringContaining(`Your value ${key} `),
      location: { file: 'values.yaml', line: 7 },
    });
  });

  test('is not guessed from a chance likeness', () => {
    expect(findingWith({ shards: '2' }, { 'spec.replicas': '2' }).message).not.toContain('shards');
  });
});

describe('every starting object of the differential test', () => {
  const bases = subjectsOf(34).map(({ base }) => JSON.parse(JSON.stringify(base).replaceAll(/\bNAME\b/g, 'shop')));
  const engine = fc.constantFrom('helm3', 'helm4', 'argocd');

  test('is valid, and can gain a label', () => {
    for (const base of bases) {
      expect(findingsOf(applyRules, { new: base })).toEqual([]);
      expect(
        findingsOf(applyRules, { old: base, new: edit(base, { 'metadata.labels.tier': 'web' }), engine: 'helm3' }),
      ).toEqual([]);
    }
  });

  test('may hold any value anywhere, on either side, without a rule failing', () => {
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constant(JSON.parse('{"__proto__":{"a":1},"constructor":[]}')),
    );
    const property = fc.property(
      fc.constantFrom(...bases),
      fc.nat(),
      fc.nat(),
      junk,
      engine,
      (base, place, depth, value, name) => {
        const paths = Array.from(scalarsOf(base), ([path]) => path).filter(
          ([top]) => top !== 'kind' && top !== 'apiVersion',
        );
        const path = paths[place % paths.length];
        const broken = withValueAt(base, path.slice(0, 1 + (depth % path.length)), value);
        findingsOf(applyRules, { old: base, new: broken, engine: name });
        findingsOf(applyRules, { old: broken, new: base, engine: name });
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
