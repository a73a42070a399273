// The model of the server, held against a real one: each case asks both and expects one answer.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { admit } from '../../../src/kubernetes/crd/admit';
import { definitionOf } from '../../../src/kubernetes/crd/definition';
import { flawsOf } from '../../../src/kubernetes/crd/soundness';
import { toResource } from '../../../src/model/resource';
import { startCluster } from '../../support/cluster';
import {
  INT_OR_STRING,
  PRESERVE,
  SET,
  cart,
  cartCrd,
  integer,
  keyedBy,
  list,
  object,
  rules,
  string,
  version,
} from '../../support/crds';
import { eventually } from '../../support/programs';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const APPLY = { 'content-type': 'application/apply-patch+yaml' };

let cluster;
beforeAll(async () => void (cluster = await startCluster()));
afterAll(() => cluster?.stop());

const cartsOf = (group) => `/apis/${group}/v1/namespaces/default/carts`;
const cartOf = (group, spec, name = 'weekly') => cart(spec, { apiVersion: `${group}/v1`, name });

/** Applies a CRD, and waits until its schema is in force, which the default of a marker field shows. */
async function define(group, properties, marker = 'first') {
  const crd = cartCrd(object({ ...properties, marker: object({ is: string({ default: marker }) }) }), { group });
  const { status, body } = await cluster.request('PATCH', `${CRDS}/carts.${group}?fieldManager=test`, crd, APPLY);
  expect(status, body.message).toBeLessThan(300);
  await eventually('the CRD', async () => {
    const probe = await cluster.request('POST', `${cartsOf(group)}?dryRun=All`, cartOf(group, { marker: {} }, 'probe'));
    return probe.body.spec?.marker.is === marker;
  });
  return definitionOf(toResource(crd));
}

/** The resulting spec, or `refused`. */
function serverSays({ status, body }) {
  return status < 300 ? body.spec : 'refused';
}

function modelSays(definition, body, options = {}) {
  const write = { definition, version: definition.versions[0], body, kubeVersion: '1.34.3', ...options };
  const { result, violations } = admit(write);
  expect(violations.filter(({ kind }) => kind === 'unknown')).toEqual([]);
  return violations.length > 0 ? 'refused' : result.spec;
}

const named = object({ name: string(), port: integer() }, { required: ['name'] });
const short = string({ maxLength: 40 });
const text = (rule) => string({ maxLength: 40, ...rules(rule) });
const numbers = (rule, rest = {}) => list(integer(), { maxItems: 9, ...rest, ...rules(rule) });
const pair = (rule) => object({ a: integer(), b: integer({ nullable: true }) }, rules(rule));

/** A schema, and values that it treats differently. */
const CREATIONS = {
  integer: [integer(), 1, 1.5, '1', null, {}],
  number: [{ type: 'number' }, 1, 1.5, true],
  intOrString: [{ ...INT_OR_STRING, anyOf: [{ type: 'integer' }, { type: 'string' }] }, 1, '5%', 1.5, []],
  nullable: [string({ nullable: true, default: 'x' }), null, 'y', undefined],
  nullEnum: [string({ nullable: true, enum: ['a'] }), null, 'a', 'b'],
  defaults: [object({ a: object({ b: integer({ default: 2 }) }, { default: {} }) }), {}, { a: null }, { a: { b: 3 } }],
  nullItems: [list(string()), ['a'], [null]],
  enum: [string({ enum: ['=', 'b'] }), '=', 'B'],
  bounds: [integer({ minimum: 1, maximum: 5, exclusiveMaximum: true }), 0, 1, 4, 5],
  multiple: [{ type: 'number', multipleOf: 0.1 }, 0.3, 0.35],
  length: [string({ minLength: 2, maxLength: 2 }), 'a', '😀😀', 'abc'],
  items: [list(string(), { minItems: 1, maxItems: 1 }), [], ['a'], ['a', 'b']],
  keys: [
    { type: 'object', additionalProperties: integer(), maxProperties: 1 },
    { a: 1 },
    { a: 'x' },
    { a: 1, b: 2 },
    { a: null },
  ],
  re2: [string({ pattern: '(?i)^[[:alpha:]]+\\z' }), 'aB', 'a1', 'a\n'],
  unanchored: [string({ pattern: 'b' }), 'abc', 'ac'],
  required: [named, { name: 'a' }, { port: 1 }, { name: null }],
  pruned: [named, { name: 'a', constructor: 1 }, { name: 'a' }],
  preserved: [object({ known: object({}) }, PRESERVE), { free: { a: 1 } }, { known: { a: 1 } }],
  noProperties: [{ type: 'object' }, { a: 1 }, 1],
  anyKey: [{ type: 'object', additionalProperties: true }, { a: 1 }, { a: { b: 1 } }],
  embedded: [
    { type: 'object', 'x-kubernetes-embedded-resource': true, ...PRESERVE },
    { apiVersion: 'v1', kind: 'Pod' },
    { kind: 'Pod' },
  ],
  set: [list(string(), SET), ['a', 'b'], ['a', 'a']],
  map: [list(named, keyedBy('name')), [{ name: 'a' }, { name: 'b' }], [{ name: 'a' }, { name: 'a', port: 1 }]],
  oneOf: [
    object({ a: string(), b: string() }, { oneOf: [{ required: ['a'] }, { required: ['b'] }] }),
    {},
    { a: '' },
    { a: '', b: '' },
  ],
  anyOf: [string({ anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] }), '10.0.0.1', '::1', 'x'],
  allOf: [object({ a: integer() }, { allOf: [{ properties: { a: { minimum: 2 } } }] }), { a: 1 }, { a: 2 }],
  not: [string({ not: { enum: ['a'] } }), 'a', 'b'],
  date: [string({ format: 'date' }), '2026-02-28', '2026-02-30'],
  dateTime: [
    string({ format: 'date-time' }),
    '2026-02-28T10:00:00.5+01:00',
    '2026-02-28 10:00:00',
    '2026-02-28T25:00:00Z',
  ],
  duration: [string({ format: 'duration' }), '1h30m', '3 days', '0', '10', 'soon'],
  byte: [string({ format: 'byte' }), 'YQ==', 'YQ', ''],
  uri: [string({ format: 'uri' }), 'https://a.example/b', '/path', 'a.example', 'http://a b'],
  email: [string({ format: 'email' }), 'a@b.example', 'A <a@b.example>', 'a'],
  hostname: [string({ format: 'hostname' }), 'a.example', 'a', '-a.example', 'a_b', 'a.b1'],
  cidr: [string({ format: 'cidr' }), '10.0.0.0/8', '10.0.0.0/33', '::/0', '10.0.0.0'],
  uuid: [string({ format: 'uuid4' }), '8c0f2b5e-1c1d-4e0a-9b1a-0123456789ab', '8c0f2b5e-1c1d-1e0a-9b1a-0123456789ab'],
  mac: [string({ format: 'mac' }), '00:1a:2b:3c:4d:5e', '00:1a'],
  celHas: [pair('has(self.a) != has(self.b)'), { a: 1 }, { a: 1, b: 1 }, { a: 1, b: null }],
  celUnset: [pair('self.a + 1 > 2'), { a: 2 }, { a: 1 }, {}],
  celAbsorbed: [pair('self.a > 0 || self.b > 0'), { b: 1 }, { b: 0 }],
  celOptional: [pair('self.?a.orValue(0) < 2'), {}, { a: 2 }],
  celTernary: [pair('has(self.a) ? -self.a < -1 : !(has(self.b))'), {}, { a: 1 }, { a: 2 }, { b: 1 }],
  celEscaped: [
    object({ 'max-age': integer(), namespace: short }, rules("self.max__dash__age > 1 && self.__namespace__ != 'x'")),
    { 'max-age': 2, namespace: 'y' },
    { 'max-age': 2, namespace: 'x' },
  ],
  celKeyword: [object({ namespace: short }, rules("self.namespace != 'x'")), { namespace: 'y' }, { namespace: 'x' }],
  celIndexedHas: [
    list(named, { maxItems: 3, ...rules('has(self[0].port)') }),
    [{ name: 'a' }],
    [{ name: 'a', port: 1 }],
  ],
  celDouble: [{ type: 'number', ...rules('self * 2.0 > 3.0') }, 1, 2],
  celType: [{ ...INT_OR_STRING, ...rules("type(self) == string ? self == 'all' : self > 0") }, 'all', 'x', 1, 0],
  celMatches: [text('self.matches(r"""(?i)^[[:alpha:]]+\\z""")'), 'aB', 'a1'],
  celStrings: [text("self.replace('-', '').lowerAscii().split('.')[0].charAt(1) == 'b'"), 'A-B.c', 'a-c'],
  celFind: [text("self.findAll('[0-9]+').size() == 2 && self.find('[0-9]+') == '1'"), '1a22', '1', '2a2'],
  celIn: [text("self in ['a', 'b']"), 'a', 'c'],
  celLoops: [
    numbers('self.all(a, self.exists_one(b, a == b)) && self.filter(a, a > 1).map(a, a * 2) == [4]'),
    [1, 2],
    [2, 2],
    [3],
  ],
  celTwoVariables: [numbers('self.all(i, v, v > i)'), [1, 2], [1, 1]],
  celMapLoop: [
    {
      type: 'object',
      maxProperties: 3,
      additionalProperties: short,
      ...rules("self.all(k, k != self[k]) && !('z' in self) && self.exists(k, v, v == 'x')"),
    },
    { a: 'x' },
    { x: 'x' },
    { z: 'x' },
    { a: 'y' },
  ],
  celLists: [
    numbers('self.isSorted() && self.sum() < 7 && self.max() - self.min() == 1 && self.indexOf(2) == 1'),
    [1, 2],
    [2, 1],
    [1, 2, 2, 2],
  ],
  celSets: [numbers('sets.contains([1, 2, 3], self) && sets.intersects(self, [1])'), [1, 3], [2], [1, 4]],
  celUnordered: [
    object(
      { a: list(integer(), { maxItems: 3, ...SET }), b: list(integer(), { maxItems: 3, ...SET }) },
      rules('self.a == self.b'),
    ),
    { a: [1, 2], b: [2, 1] },
    { a: [1], b: [2] },
  ],
  celDuration: [text("duration(self) >= duration('1m') && duration(self) != duration('2m')"), '90s', '30s', '120s'],
  celTimestamp: [
    string({ format: 'date-time', ...rules("self > timestamp('2026-01-01T00:00:00Z')") }),
    '2026-02-01T00:00:00Z',
    '2025-02-01T00:00:00Z',
  ],
  celQuantity: [
    text("isQuantity(self) && (quantity(self).isLessThan(quantity('1G')) || quantity(self) == quantity('1Gi'))"),
    '1024Mi',
    '5m',
    '2G',
    'x',
  ],
  celUrl: [
    text(
      "isURL(self) && url(self).getScheme() == 'https' && url(self).getPort() == '443' && url(self).getHostname() == 'a'",
    ),
    'https://a:443/x',
    'https://a',
    'a',
  ],
  celIp: [
    text("isIP(self) && ip(self).family() == 4 && cidr('10.0.0.0/8').containsIP(self)"),
    '10.1.1.1',
    '11.1.1.1',
    '::1',
    'x',
  ],
  celCanonical: [text('ip.isCanonical(self)'), '2001:db8::1', '2001:DB8:0::1'],
  celOptionalOld: [string(rules({ rule: "oldSelf.hasValue() || self == 'new'", optionalOldSelf: true })), 'new', 'old'],
};

describe('creating an object', () => {
  const group = 'create.example.com';
  let definition;
  beforeAll(async () => {
    // Each schema sits in a parent of its own, so that its default reaches no other case.
    const properties = Object.entries(CREATIONS).map(([name, [schema]]) => [name, object({ value: schema })]);
    definition = await define(group, Object.fromEntries(properties));
  });

  test.each(Object.entries(CREATIONS))('%s', async (name, [, ...values]) => {
    const answers = new Set();
    for (const value of values) {
      const body = JSON.parse(JSON.stringify(cartOf(group, { [name]: { value } })));
      const posted = serverSays(await cluster.request('POST', `${cartsOf(group)}?dryRun=All`, body));
      const applied = serverSays(
        await cluster.request('PATCH', `${cartsOf(group)}/weekly?dryRun=All&fieldManager=test`, body, APPLY),
      );
      expect.soft(modelSays(definition, body), `create ${JSON.stringify(value)}`).toEqual(posted);
      expect.soft(modelSays(definition, body, { serverSide: true }), `apply ${JSON.stringify(value)}`).toEqual(applied);
      answers.add(JSON.stringify(posted)).add(JSON.stringify(applied));
    }
    expect(answers.size).toBeGreaterThan(1);
  });
});

const small = object({ name: string(), port: integer({ maximum: 5 }) }, { required: ['name'] });

/** The new schema, a value stored before it came, and values to update that to. */
const UPDATES = {
  bound: [small, { name: 'a', port: 9 }, { name: 'b', port: 9 }, { name: 'a', port: 8 }],
  required: [small, { port: 1 }, { port: 1 }, { port: 2 }],
  atomicList: [
    list(small),
    [{ name: 'a', port: 9 }],
    [{ name: 'a', port: 9 }],
    [{ name: 'a', port: 9 }, { name: 'b' }],
  ],
  mapList: [
    list(small, keyedBy('name')),
    [{ name: 'a', port: 9 }],
    [{ name: 'b' }, { name: 'a', port: 9 }],
    [{ name: 'c', port: 9 }],
  ],
  set: [list(string(), SET), ['a', 'a'], ['a', 'a']],
  rule: [pair('self.a < 5'), { a: 9 }, { a: 9 }, { a: 9, b: 1 }],
  immutable: [string(rules('self == oldSelf')), 'a', 'a', 'b'],
  mustGrow: [integer(rules('self > oldSelf')), 1, 1, 2],
  retyped: [string(), 1, 1, 'one'],
};

describe('updating an object that was stored under a looser schema', () => {
  const group = 'update.example.com';
  let definition;
  beforeAll(async () => {
    await define(group, Object.fromEntries(Object.keys(UPDATES).map((name) => [name, PRESERVE])));
    for (const [name, [, stored]] of Object.entries(UPDATES)) {
      const body = cartOf(group, { [name]: stored }, name.toLowerCase());
      await cluster.request('PATCH', `${cartsOf(group)}/${body.metadata.name}?fieldManager=test`, body, APPLY);
    }
    const properties = Object.fromEntries(Object.entries(UPDATES).map(([name, [schema]]) => [name, schema]));
    definition = await define(group, { ...properties, touched: string() }, 'second');
  });

  test.each(Object.entries(UPDATES))('%s', async (name, [, storedValue, ...values]) => {
    const url = `${cartsOf(group)}/${name.toLowerCase()}`;
    const stored = (await cluster.request('GET', url)).body;
    expect(stored.spec[name]).toEqual(storedValue);
    for (const value of values) {
      const body = cartOf(group, { [name]: value, touched: 'yes' }, stored.metadata.name);
      const put = await cluster.request('PUT', `${url}?dryRun=All`, { ...stored, spec: body.spec });
      const applied = await cluster.request('PATCH', `${url}?dryRun=All&fieldManager=test&force=true`, body, APPLY);
      expect.soft(modelSays(definition, body, { stored }), `update ${JSON.stringify(value)}`).toEqual(serverSays(put));
      expect
        .soft(modelSays(definition, body, { stored, serverSide: true }), `apply ${JSON.stringify(value)}`)
        .toEqual(serverSays(applied));
    }
  });
});

const withField = (schema) => cartCrd(object({ field: schema }));
const withRoot = (openAPIV3Schema) => cartCrd([version('v1', {}, { schema: { openAPIV3Schema } })]);

const REFUSED_CRDS = {
  'no type': withField({}),
  'an unknown type': withField({ type: 'int' }),
  'an array without items': withField({ type: 'array' }),
  'properties beside a map': withField(object({ a: string() }, { additionalProperties: string() })),
  'a lookahead': withField(string({ pattern: '(?=a)' })),
  'a reference': withField(string({ $ref: '#/a' })),
  'unique items': withField(list(string(), { uniqueItems: true })),
  'a default outside the enum': withField(string({ enum: ['a'], default: 'b' })),
  'a default that breaks a rule': withField(string({ default: 'b', ...rules("self != 'b'") })),
  'a default with an unknown field': withField(object({}, { default: { a: 1 } })),
  'an empty default that lacks a required field': withField(
    object({ a: string({ default: 'x' }) }, { required: ['a'], default: {} }),
  ),
  'an optional map key': withField(list(named, keyedBy('port'))),
  'a missing map key': withField(list(named, keyedBy('id'))),
  'a map list without keys': withField(list(named, keyedBy())),
  'a set of objects': withField(list(named, SET)),
  'a list type on a string': withField(string(SET)),
  'a type in anyOf': withField(string({ anyOf: [string()] })),
  'preserving set to false': withField(object({}, { 'x-kubernetes-preserve-unknown-fields': false })),
  'described labels': withRoot(object({ metadata: object({ labels: object({}) }) })),
  'a root that is a map': withRoot({ type: 'object', additionalProperties: string() }),
  'no schema': cartCrd([{ name: 'v1', served: true, storage: true }]),
  'no storage version': cartCrd([version('v1', object({}), { storage: false })]),
  'two storage versions': cartCrd([version('v1', object({})), version('v2', object({}))]),
  'one version twice': cartCrd([version('v1', object({})), version('v1', object({}), { storage: false })]),
  'a name that is not its plural': cartCrd(object({}), { names: { plural: 'trolleys' } }),
  "Kubernetes' own domain": cartCrd(object({}), { group: 'shop.k8s.io' }),
  'no pruning': cartCrd(object({}), { preserveUnknownFields: true }),
};

const ACCEPTED_CRDS = {
  'every schema above': cartCrd(
    object(Object.fromEntries(Object.entries(CREATIONS).map(([name, [schema]]) => [name, schema]))),
  ),
  'an untyped field that keeps everything': withField(PRESERVE),
  'properties beside any key': withField(object({ a: string() }, { additionalProperties: true })),
  'a defaulted map key': withField(list(object({ a: string({ default: 'x' }) }), keyedBy('a'))),
  'a described name': withRoot(object({ metadata: object({ name: short }) })),
};

describe.each([
  [true, REFUSED_CRDS],
  [false, ACCEPTED_CRDS],
])('a CRD is refused: %s', (refused, crds) => {
  test.each(Object.entries(crds))('with %s', async (_, crd) => {
    const { status, body } = await cluster.request('POST', `${CRDS}?dryRun=All`, crd);
    expect(status, body.message).toBe(refused ? 422 : 201);
    expect([...flawsOf(toResource(crd))].length > 0).toBe(refused);
  });
});
