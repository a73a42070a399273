import { describe, expect, test } from 'vitest';
import { complaintsIn } from '../../../src/values/failure';
import { chart, dependingOn, diff, subchart } from '../../support/values';

describe.each(['helm3', 'helm4'])('a failed render on %s names the key', (engine) => {
  const failed = async (next, values) => (await diff(chart({}, []), next, values, { engine })).of('render-failed');

  test('from the schemas of the chart and of a subchart, with its line', async () => {
    const next = chart({}, [], {
      'values.schema.json': { properties: { size: { type: 'integer' }, image: { additionalProperties: false } } },
      ...subchart('cache', {}, []),
      ...dependingOn({ name: 'cache' }),
      'charts/cache/values.schema.json': { required: ['zone'] },
    });
    const findings = await failed(next, 'image:\n  sha: abc\nsize: big\n');
    expect(findings.map(({ path, location }) => `${path} ${location?.line}`).sort()).toEqual([
      'cache.zone undefined',
      'image.sha 2',
      'size 3',
    ]);
    expect(findings[0].effect).toBe('rejected');
  });

  test.each([
    ['fail', '{{ if .Values.db.url }}{{ fail "db.url was removed" }}{{ end }}', 'db.url'],
    ['required', 'a: {{ required "set .Values.db.host" .Values.db.host }}', 'db.host'],
    ['a nil pointer', 'a: {{ .Values.budget.enabled }}', 'budget'],
    ['a map that became a list', '{{ range .Values.env }}{{ .name }}: a{{ end }}', 'env'],
  ])('from %s', async (_, line, path) => {
    const findings = await failed(chart({ env: [] }, [line]), { db: { url: 'a' }, env: { REGION: 'north' } });
    expect(findings).toMatchObject([{ path, message: expect.stringContaining(path) }]);
  });
});

test('the schema errors of Helm before 3.18.5 name their keys too', () => {
  const failure =
    "values don't meet the specifications of the schema(s) in the following chart(s): shop: " +
    '- (root): Additional property sha is not allowed - ports.0.port: Invalid type. Expected: integer, given: string';
  expect(complaintsIn(failure, 'shop', { ports: [{}] }).map(({ path }) => path)).toEqual([
    ['sha'],
    ['ports', 0, 'port'],
  ]);
});

test('a key is deprecated when the schema or its own comment says so', async () => {
  const defaults = `
# -- DEPRECATED: use log.level
logLevel: info
# This value is deprecated.
legacy:
  size: 1
# -- (DEPRECATED) left at its default
untouched: a
# Replaces the deprecated logLevel.
successor: a
# Needs a cluster where PodSecurityPolicy is deprecated but served.
psp: a
# DEPRECATED
# gone: true
neighbour: a
inSchema: a
`;
  const schema = { properties: { inSchema: { $ref: '#/$defs/old' } }, $defs: { old: { deprecated: true } } };
  const side = chart(defaults, ['all: {{ toJson .Values | quote }}'], { 'values.schema.json': schema });
  const values = {
    logLevel: 'b',
    legacy: { size: 2 },
    untouched: 'a',
    successor: 'b',
    psp: 'b',
    neighbour: 'b',
    inSchema: 'b',
  };
  const { raised, findings } = await diff(side, side, values);
  expect(raised).toEqual(['logLevel', 'legacy', 'inSchema'].map((key) => `values-key-marked-deprecated ${key}`));
  expect(findings[0].message).toContain('use log.level');
});

test('changes to defaults that the user does not set make two notes', async () => {
  const old = chart({ gone: { a: 1 }, env: {}, metrics: false, set: 1, password: 'admin', image: { tag: '1' } }, []);
  const next = chart({ env: [], metrics: true, set: 2, password: 'changeme', image: { tag: '2' }, added: 1 }, []);
  const { of } = await diff(old, next, { set: 1 });
  expect(of('values-default-removed')).toMatchObject([
    { effect: 'note', message: expect.stringMatching(/\bgone\b.*\benv\b.*list/) },
  ]);
  expect(of('values-default-changed')).toMatchObject([
    { message: expect.stringMatching(/metrics \(false to true\).*password\.$/) },
  ]);
});
