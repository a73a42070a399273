import { describe, expect, test } from 'vitest';
import { engineOf } from '../../../src/model/engine';
import { EMPTY_RELEASE } from '../../../src/model/upgrade';
import { crdRules } from '../../../src/rules/crd';
import { crdNotApplied } from '../../../src/rules/crd/not-applied';
import { runRules } from '../../../src/rules/run';
import { PRESERVE, cart, cartCrd, integer, list, object, rules, string, version } from '../../support/crds';
import { findingsOf, resourcesOf, upgradeOf } from '../../support/upgrade';

const crd = (properties, rest) => cartCrd(object(properties, rest));
const found = (parts) => findingsOf(crdRules, parts);
const summary = (parts) => found(parts).map(({ rule, effect, path }) => [rule, effect, path].filter(Boolean).join(' '));
const liveObjects = (source) => resourcesOf(source).map((resource) => ({ ...resource, origin: undefined, live: true }));
const manager = (name, operation, fieldsV1, apiVersion = 'shop.example.com/v1') => ({
  manager: name,
  operation,
  apiVersion,
  fieldsV1,
});

const SIZE = crd({ size: integer() });
const SIZE_AND_LIMIT = crd({ size: integer(), limit: integer() });
const versions = (...all) => cartCrd(all.map(([name, rest]) => version(name, object({ size: integer() }), rest)));
const SPARE = { storage: false };

describe('changes to a schema', () => {
  test.each([
    ['crd-field-removed breaking v1:spec.limit', SIZE_AND_LIMIT, SIZE],
    ['crd-field-required breaking v1:spec.size', SIZE, crd({ size: integer() }, { required: ['size'] })],
    ['crd-validation-tightened breaking v1:spec.size:maximum', SIZE, crd({ size: integer({ maximum: 5 }) })],
    ['crd-field-type-changed breaking v1:spec.size', crd({ size: { type: 'number' } }), SIZE],
    ['crd-deprecation-added note v1:spec.size', SIZE, crd({ size: integer({ description: 'DEPRECATED: no.' }) })],
    [
      'crd-version-unserved breaking v2',
      versions(['v1'], ['v2', SPARE]),
      versions(['v1'], ['v2', { ...SPARE, served: false }]),
    ],
    [
      'crd-feature-removed breaking short name ct',
      cartCrd(object({}), { names: { shortNames: ['ct'] } }),
      cartCrd(object({})),
    ],
    ['crd-feature-removed breaking v1:subresource status', versions(['v1', { subresources: { status: {} } }]), SIZE],
    [
      'crd-feature-removed breaking v1:printer column Size',
      versions(['v1', { additionalPrinterColumns: [{ name: 'Size' }] }]),
      SIZE,
    ],
    [
      'crd-feature-removed breaking v1:selectable field .spec.size',
      versions(['v1', { selectableFields: [{ jsonPath: '.spec.size' }] }]),
      SIZE,
    ],
  ])('%s, and nothing the other way round', (expected, before, after) => {
    expect(summary({ old: before, new: after })).toEqual([expected]);
    expect(summary({ old: after, new: before })).toEqual([]);
    expect(summary({ old: after, new: after })).toEqual([]);
  });

  test('a changed default has both values', () => {
    const [old, next] = [1, 2].map((value) => crd({ size: integer({ default: value }) }));
    expect(found({ old, new: next })).toMatchObject([{ rule: 'crd-default-changed', change: { before: 1, after: 2 } }]);
  });

  test('a keyword that is not understood is never passed over', () => {
    expect(summary({ old: SIZE, new: crd({ size: integer({ 'x-novelty': 1 }) }) })).toEqual([
      'crd-keyword-changed breaking v1:spec.size:x-novelty',
    ]);
  });

  test('a required field with a default under a new optional parent is nothing', () => {
    const parent = object({ a: string(), b: string({ default: 'x' }) }, { required: ['a'] });
    expect(summary({ old: SIZE, new: crd({ size: integer(), parent }), objects: cart({ size: 1 }) })).toEqual([]);
  });

  test('a CRD of v1beta1 kept unknown fields, and its successor does not', () => {
    const {
      versions: [{ schema }],
      ...spec
    } = SIZE.spec;
    const old = {
      ...SIZE,
      apiVersion: 'apiextensions.k8s.io/v1beta1',
      spec: { ...spec, version: 'v1', validation: schema },
    };
    expect(summary({ old, new: SIZE, objects: cart({ extra: 1 }) })).toEqual([
      'crd-object-pruned regression spec.extra',
      'crd-validation-tightened breaking preserveUnknownFields',
    ]);
  });

  test('the live CRD counts, not the old release', () => {
    expect(summary({ old: SIZE_AND_LIMIT, new: SIZE, live: SIZE })).toEqual([]);
  });

  test.each([null, 'text', [null], { versions: [{ name: 1, schema: { openAPIV3Schema: { properties: [] } } }] }])(
    'a spec of %j crashes no rule',
    (spec) => {
      expect(summary({ old: SIZE, new: { ...SIZE, spec }, objects: cart({}) })).toContain(
        'crd-invalid rejected spec.versions',
      );
    },
  );
});

describe("the user's objects", () => {
  const onObjects = (parts) =>
    summary(parts).filter((line) => /^crd-(object|deprecated-use|default-reaches)/.test(line));

  test('a pruned field is an error at its line', () => {
    const objects =
      'apiVersion: shop.example.com/v1\nkind: Cart\nmetadata: {name: weekly}\nspec:\n  size: 1\n  limit: 2\n';
    expect(found({ old: SIZE_AND_LIMIT, new: SIZE, objects })[0]).toMatchObject({
      rule: 'crd-object-pruned',
      severity: 'error',
      resource: { name: 'weekly' },
      location: { file: 'objects.yaml', line: 6 },
    });
  });

  test('what was wrong before is not reported', () => {
    const [old, next] = [5, 4].map((maximum) => crd({ size: integer({ maximum }) }));
    expect(onObjects({ old, new: next, objects: cart({ size: 9, typo: 1 }) })).toEqual([]);
    expect(onObjects({ old, new: next, objects: cart({ size: 5, typo: 1 }) })).toEqual([
      'crd-object-invalid regression spec.size',
    ]);
  });

  test('no value of the object is printed', () => {
    const validation = { rule: "self.startsWith('x')", messageExpression: 'self' };
    const next = crd({ token: string({ enum: ['x'], ...rules(validation, 'int(self) > 0') }) });
    const results = runRules(
      crdRules,
      upgradeOf({ old: crd({ token: string() }), new: next, objects: cart({ token: 'hunter2' }) }),
      'shop',
    );
    expect(results.findings[0].rule).toBe('crd-object-invalid');
    expect(JSON.stringify(results)).not.toContain('hunter2');
  });

  test('a field that only the storage version lacks is lost too', () => {
    const next = cartCrd([version('v1', object({ size: integer() }), SPARE), version('v2', object({}))]);
    expect(onObjects({ old: SIZE, new: next, objects: cart({ size: 1 }) })).toEqual([
      'crd-object-pruned regression spec.size',
    ]);
    next.spec.conversion = { strategy: 'Webhook' };
    expect(onObjects({ old: SIZE, new: next, objects: cart({ size: 1 }) })).toEqual([]);
  });

  test('a CEL rule with a message still shows its expression, which names the field', () => {
    const validations = { 'x-kubernetes-validations': [{ rule: 'self > 5', message: 'too small' }] };
    const parts = { old: SIZE, new: crd({ size: integer(validations) }), objects: cart({ size: 1 }) };
    const messages = runRules(crdRules, upgradeOf(parts), 'shop').findings.map(({ message }) => message);
    expect(messages).toEqual(Array(2).fill(expect.stringContaining('`self > 5` (too small)')));
  });

  test('a new transition rule judges the file against the live object', () => {
    const parts = { old: SIZE, new: crd({ size: integer(rules('self == oldSelf')) }), live: [SIZE, cart({ size: 1 })] };
    expect(onObjects({ ...parts, objects: cart({ size: 2 }) })).toEqual(['crd-object-invalid regression spec.size']);
    expect(onObjects({ ...parts, objects: cart({ size: 1 }) })).toEqual([]);
  });

  test.each([
    ['an unknown function', 'self.frobnicate()', 'no matching overload'],
    ['runaway cost', 'self.all(a, self.all(b, self.all(c, self.all(d, a + b + c + d >= 0)))) || true', 'costs more'],
  ])('a CEL rule with %s is not checked', (_, rule, why) => {
    const [old, next] = [{}, rules(rule)].map((more) => crd({ sizes: list(integer(), more) }));
    const objects = cart({ sizes: Array.from({ length: 200 }, (_, index) => index) });
    const { findings, notChecked } = runRules(crdRules, upgradeOf({ old, new: next, objects }), 'shop');
    expect(findings.map((finding) => finding.rule)).toEqual(['crd-validation-tightened']);
    expect(notChecked).toMatchObject([
      { what: expect.stringContaining('Cart team/weekly'), why: expect.stringContaining(why) },
    ]);
  });

  test('a changed default reaches the object that leaves the field unset, even below a defaulted parent', () => {
    const [old, next] = [1, 2].map((size) =>
      crd({ box: object({ size: integer({ default: size }) }, { default: {} }) }),
    );
    const [reach] = found({ old, new: next, objects: cart({}) });
    expect(reach).toMatchObject({
      rule: 'crd-default-reaches-object',
      path: 'spec.box.size',
      fix: expect.stringContaining('size: 1'),
    });
    expect(onObjects({ old, new: next, objects: cart({ box: { size: 1 } }) })).toEqual([]);
  });

  test('a deprecated field is reported once, at its top, whether or not the CRD changes', () => {
    const notice = { description: 'The runtime.\nDeprecated: it is ignored.\n\nMore text.' };
    const same = crd({
      runtime: object({ uv: string(notice) }, notice),
      size: integer({ description: 'Not deprecated: stays.' }),
    });
    expect(found({ old: same, new: same, objects: cart({ runtime: { uv: '1' }, size: 1 }) })).toMatchObject([
      {
        rule: 'crd-deprecated-use',
        path: 'spec.runtime',
        message: expect.stringMatching(/"Deprecated: it is ignored\."$/),
      },
    ]);
  });

  test('a version that is deprecated, and then unserved', () => {
    const [both, deprecated, gone] = [{}, { deprecated: true }, { served: false }].map((more) =>
      versions(['v1', { ...SPARE, ...more }], ['v2']),
    );
    expect(onObjects({ old: both, new: deprecated, objects: cart({}) })).toEqual([
      'crd-deprecated-use deprecated apiVersion',
    ]);
    expect(onObjects({ old: both, new: gone, objects: cart({}) })).toEqual([
      'crd-object-version-unserved regression apiVersion',
    ]);
    expect(onObjects({ old: both, new: gone, objects: cart({}, { apiVersion: 'shop.example.com/v2' }) })).toEqual([]);
  });
});

describe('live objects', () => {
  const regressions = (parts, objects) =>
    runRules(crdRules, { ...upgradeOf(parts), objects: liveObjects(objects) }, 'shop').findings.filter(
      ({ effect }) => effect === 'regression',
    );

  test('managedFields tell who writes in a version that goes', () => {
    const parts = { old: versions(['v1', SPARE], ['v2']), new: versions(['v2']) };
    const readAsV2 = (...managedFields) => cart({ size: 1 }, { apiVersion: 'shop.example.com/v2', managedFields });
    expect(regressions(parts, readAsV2(manager('argocd', 'Apply', { 'f:spec': {} })))).toMatchObject([
      { rule: 'crd-object-version-unserved', message: expect.stringContaining('argocd writes') },
    ]);
    expect(regressions(parts, readAsV2(manager('operator', 'Update', { 'f:status': {}, 'f:metadata': {} })))).toEqual(
      [],
    );
  });

  test('a default that the server filled in is no loss, unless someone applies it', () => {
    const parts = { old: crd({ size: integer(), limit: integer({ default: 3 }) }), new: SIZE };
    const owning = (operation) => ({ managedFields: [manager('me', operation, { 'f:spec': { 'f:limit': {} } })] });
    expect(regressions(parts, cart({ limit: 3 }, owning('Update')))).toEqual([]);
    expect(regressions(parts, cart({ limit: 3 }, owning('Apply')))).toHaveLength(1);
    expect(regressions(parts, cart({ limit: 4 }, owning('Update')))).toHaveLength(1);
  });
});

describe('crds/', () => {
  const stale = {
    old: { crds: SIZE, resources: cart({ size: 1 }) },
    new: { crds: SIZE_AND_LIMIT, resources: cart({ size: 1, limit: 2 }) },
  };
  const NOT_APPLIED = 'crd-not-applied breaking';

  test.each([
    ['helm4', {}, ['custom-resource-rejected rejected spec.limit', NOT_APPLIED]],
    ['helm4', { serverSide: false }, ['custom-resource-pruned breaking spec.limit', NOT_APPLIED]],
    ['helm3', {}, ['custom-resource-pruned breaking spec.limit', NOT_APPLIED]],
    ['flux', {}, ['custom-resource-rejected breaking spec.limit', NOT_APPLIED]],
    ['flux', { crds: 'skip' }, ['custom-resource-rejected rejected spec.limit', NOT_APPLIED]],
    ['flux', { crds: 'update' }, []],
  ])("the chart's object needs the new schema: %s %j", (name, settings, expected) => {
    expect(summary({ ...stale, engine: engineOf(name, settings) })).toEqual(expected);
  });

  test("a dropped field that comes from the user's values is a regression", () => {
    const next = { ...stale.new, values: { merged: { cart: { limit: 2 } }, layers: [] } };
    expect(summary({ ...stale, new: next, engine: 'helm3' })[0]).toBe('custom-resource-pruned regression spec.limit');
  });

  test('one command applies all the changed files, and no other', () => {
    const folder = (...crds) => ({
      ...EMPTY_RELEASE,
      crds: resourcesOf(crds).map((each, index) => ({
        ...each,
        name: `c${index}`,
        origin: { file: `crds/${index}.yaml` },
      })),
    });
    const applied = (...crds) =>
      runRules(
        [crdNotApplied],
        { ...upgradeOf({}), old: folder(SIZE, SIZE), new: folder(...crds) },
        'shop',
      ).findings.map(({ fix }) => fix.match(/(?<=--filename=)\S+/g).join());
    expect(applied(SIZE_AND_LIMIT, SIZE)).toEqual(['crds/0.yaml']);
    expect(applied(SIZE_AND_LIMIT, SIZE_AND_LIMIT)).toEqual(Array(2).fill('crds/0.yaml,crds/1.yaml'));
  });

  test('the finding names the field and gives the command', () => {
    expect(found(stale).at(-1)).toMatchObject({
      message: expect.stringContaining('spec.limit'),
      fix: expect.stringContaining('kubectl apply --server-side'),
    });
  });

  test('nothing once the new CRD is live, or on a first install', () => {
    expect(summary({ ...stale, live: [SIZE_AND_LIMIT, cart({ size: 1 })] })).toEqual([]);
    expect(summary({ new: stale.new, operation: 'install' })).toEqual([]);
  });

  test('a live CRD that fell behind in earlier upgrades is found', () => {
    expect(summary({ old: { crds: SIZE_AND_LIMIT }, new: { crds: SIZE_AND_LIMIT }, live: SIZE })).toEqual([
      NOT_APPLIED,
    ]);
  });

  test('a new description needs no update, and a new CRD does', () => {
    expect(summary({ old: { crds: SIZE }, new: { crds: crd({ size: integer({ description: 'Big.' }) }) } })).toEqual(
      [],
    );
    expect(summary({ new: { crds: SIZE } })).toEqual([NOT_APPLIED]);
  });

  test("the user's object needs the new schema", () => {
    const parts = { old: { crds: SIZE }, new: { crds: SIZE_AND_LIMIT } };
    expect(summary({ ...parts, objects: cart({ limit: 1 }) })).toEqual([
      'crd-object-needs-update regression spec.limit',
      NOT_APPLIED,
    ]);
    expect(summary({ ...parts, objects: cart({ size: 1, typo: 1 }) })).toEqual([NOT_APPLIED]);
  });
});

describe("the chart's own objects", () => {
  const ofObjects = (parts) => summary(parts).filter((line) => line.startsWith('custom-resource'));
  const SMALL = crd({ size: integer({ maximum: 2 }), limit: integer() });

  test('a templated CRD is in force for them, but not for a hook that runs first', () => {
    expect(ofObjects({ old: SIZE, new: [SIZE_AND_LIMIT, cart({ limit: 1 })] })).toEqual([]);
    const hooks = cart({ limit: 1 }, { annotations: { 'helm.sh/hook': 'pre-upgrade' } });
    expect(ofObjects({ old: SIZE, new: { resources: SIZE_AND_LIMIT, hooks } })).toEqual([
      'custom-resource-rejected rejected spec.limit',
    ]);
  });

  test('an unchanged invalid field gets through from Kubernetes 1.30 on', () => {
    const parts = { old: [SIZE_AND_LIMIT, cart({ size: 5 })], new: [SMALL, cart({ size: 5, limit: 1 })] };
    const rejection = ['custom-resource-rejected rejected spec.size'];
    expect(ofObjects(parts)).toEqual([]);
    expect(ofObjects({ ...parts, kubeVersion: '1.29.0' })).toEqual(rejection);
    expect(ofObjects({ ...parts, new: [SMALL, cart({ size: 6 })] })).toEqual(rejection);
  });

  test('a field that a rule makes immutable changes, under a CRD that only the cluster has', () => {
    const live = [crd({ size: integer(rules('self == oldSelf')) }), cart({ size: 1 })];
    const parts = { old: cart({ size: 1 }), new: cart({ size: 2 }), live };
    expect(ofObjects(parts)).toEqual(['custom-resource-rejected rejected spec.size']);
    expect(ofObjects({ ...parts, engine: engineOf('argocd', { recreate: true }) })).toEqual([]);
  });

  test('a field that was always dropped matters only when server-side apply begins', () => {
    const side = [SIZE, cart({ typo: 1 })];
    expect(ofObjects({ old: side, new: side, engine: 'helm3' })).toEqual([]);
    expect(ofObjects({ old: side, new: side, engine: engineOf('helm4', { wasServerSide: false }) })).toEqual([
      'custom-resource-rejected rejected spec.typo',
    ]);
  });
});

describe('a CRD that the server refuses', () => {
  const refusals = (parts) => summary(parts).filter((line) => /^crd-(stored|invalid)/.test(line));
  const moved = versions(['v1', SPARE], ['v2']);

  test('the old storage version goes', () => {
    expect(refusals({ old: SIZE, new: versions(['v2']) })).toEqual([
      'crd-stored-version-dropped rejected spec.versions:v1',
    ]);
    expect(refusals({ old: { crds: SIZE }, new: { crds: versions(['v2']) } })).toEqual([
      'crd-stored-version-dropped breaking spec.versions:v1',
    ]);
    expect(refusals({ old: SIZE, new: versions(['v1', { ...SPARE, served: false }], ['v2']) })).toEqual([]);
  });

  test('the cluster knows of earlier storage versions', () => {
    const storing = (...storedVersions) => ({
      old: moved,
      new: versions(['v2']),
      live: { ...moved, status: { storedVersions } },
    });
    expect(refusals(storing('v1', 'v2'))).toEqual(['crd-stored-version-dropped rejected spec.versions:v1']);
    expect(refusals(storing('v2'))).toEqual([]);
  });

  test('a schema that is not structural, unless it never was', () => {
    expect(refusals({ old: crd({ size: PRESERVE }), new: crd({ size: {} }) })).toHaveLength(1);
    expect(refusals({ old: crd({ size: {} }), new: crd({ size: {}, limit: integer() }) })).toEqual([]);
  });
});

test.each([
  ['applied crds/ yourself', { old: { crds: SIZE }, new: { crds: SIZE_AND_LIMIT } }, SIZE],
  [
    'ever stored as v1',
    { old: versions(['v1', SPARE], ['v2']), new: versions(['v2']) },
    versions(['v1', SPARE], ['v2']),
  ],
  ["the release's Cart objects", { old: cart({ size: 1 }), new: cart({ size: 2 }) }, SIZE],
])('only a cluster can tell: %s', (words, parts, live) => {
  const open = (more) => runRules(crdRules, upgradeOf({ ...parts, ...more }), 'shop').notChecked;
  expect(open({})).toMatchObject([{ what: expect.stringContaining(words) }]);
  expect(open({ live })).toEqual([]);
});
