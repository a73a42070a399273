import { describe, expect, test } from 'vitest';
import { cartCrd, integer, object, string } from '../support/crds';
import { policyIn, policyOfFolders, repositoryOf, section } from './support';

describe('Halos, with JSON Schemas', () => {
  const schemaOf = (version, properties, rest = {}) =>
    object(
      { apiVersion: string({ const: `halos.dev/${version}` }), kind: string({ const: 'Ring' }), ...properties },
      { additionalProperties: false, ...rest },
    );
  const FIELDS = { order: integer(), audience: object({ percent: { type: 'number', maximum: 100 } }) };
  const v1 = (properties, rest) => ({ 'schemas/ring.schema.json': schemaOf('v1', { ...FIELDS, ...properties }, rest) });
  const alpha = { 'schemas/v1alpha1/ring.schema.json': schemaOf('v1alpha1', FIELDS) };
  const WARNS = { 'load.go': 'warn("halos.dev/v1alpha1 is deprecated; run halo migrate")' };

  test.each([
    ['is retyped', v1({ order: string() })],
    ['goes', v1({ order: undefined })],
    ['goes from an open object', v1({ audience: object({}) })],
    ['becomes required', v1({}, { required: ['order'] })],
    ['gets a tighter bound', v1({ audience: object({ percent: { type: 'number', exclusiveMaximum: 100 } }) })],
    ['stops taking other keys', v1({ audience: { ...FIELDS.audience, additionalProperties: false } })],
    [
      'changes behind a reference',
      v1({ order: { $ref: '#/$defs/order' } }, { $defs: { order: integer({ minimum: 0 }) } }),
    ],
  ])('a field of v1 that %s is an error even in a major', async (_, next) => {
    expect(await policyOfFolders(v1(), next, { version: '2.0.0' })).toMatchObject({
      targets: [{ name: 'halos' }],
      findings: [
        { rule: 'policy-frozen-field-changed', severity: 'error', location: { file: 'schemas/ring.schema.json' } },
      ],
      requiredBump: 'major',
    });
  });

  test.each([
    ['a new field', v1({ owner: string({ pattern: '^a' }) })],
    [
      'a new field in an open object',
      v1({ audience: object({ ...FIELDS.audience.properties, team: object({ id: string() }, { required: ['id'] }) }) }),
    ],
    ['a description', v1({ order: integer({ description: 'First comes first.' }) })],
    ['the same schema behind a reference', v1({ order: { $ref: '#/$defs/order' } }, { $defs: { order: integer() } })],
    ['a new field that refers to the whole', v1({ parent: { $ref: '#' } })],
  ])('%s is fine', async (_, next) => {
    expect((await policyOfFolders(v1(), next)).rules).toEqual([]);
  });

  test('moving the old schemas aside for v1 changes nothing', async () => {
    const old = { 'schemas/ring.schema.json': schemaOf('v1alpha1', FIELDS) };
    expect(await policyOfFolders(old, { ...v1(), ...alpha })).toMatchObject({ rules: [], requiredBump: 'minor' });
  });

  test('the alias warns for a minor release, and goes only with v2', async () => {
    const v2 = {
      'schemas/ring.schema.json': schemaOf('v2', FIELDS),
      'schemas/ring-v1.schema.json': schemaOf('v1', FIELDS),
    };
    const repo = await repositoryOf(
      { version: '0.1.0', date: '2026-10-02', files: { ...v1(), ...alpha, ...WARNS } },
      { version: '0.1.1', date: '2026-10-03', files: v2 },
      { version: '0.2.0', date: '2026-10-04', files: v1() },
      { version: '0.3.0', date: '2026-10-05', files: v2 },
    );
    const rulesAt = async (tag) => (await policyIn(repo, 'v0.1.0', tag)).rules;
    expect(await rulesAt('v0.1.1')).toEqual(['policy-removal-too-early']);
    expect(await rulesAt('v0.2.0')).toEqual(['policy-removal-wrong-release']);
    expect(await rulesAt('v0.3.0')).toEqual(['policy-removal-allowed']);
  });
});

describe('any other project', () => {
  const crd = (properties) => ({ 'deploy/cart.yaml': cartCrd(object(properties)) });
  const released = (version, files) => ({ ...files, 'CHANGELOG.md': section(version, '2026-01-01') });

  test('is held to semantic versioning, and told so', async () => {
    const as = (version) => policyOfFolders(released('1.0.0', crd({ size: integer() })), released(version, crd({})));
    expect(await as('1.1.0')).toMatchObject({
      rules: ['policy-removal-wrong-release'],
      targets: [{ assumed: [expect.stringContaining('semantic versioning')] }],
    });
    expect((await as('2.0.0')).rules).toEqual(['policy-removal-allowed']);
  });

  test('may carry its own policy, and the first release with the steps is found among the tags', async () => {
    const policy = {
      surfaces: { field: { steps: ['schema-description'], removal: 'minor' } },
      leadTime: { minors: 2 },
    };
    const release = (version, properties) => ({
      version,
      date: '2026-01-01',
      files: { ...crd(properties), 'hermes-check-registry.yaml': { registryVersion: 1, project: 'shop', policy } },
    });
    const [plain, marked] = [{ size: integer() }, { size: integer({ description: 'DEPRECATED: ignored.' }) }];
    const rulesWith = async (second) => {
      const repo = await repositoryOf(
        release('1.0.0', plain),
        release('1.1.0', second),
        release('1.2.0', marked),
        release('1.3.0', {}),
      );
      return (await policyIn(repo, 'v1.2.0', 'v1.3.0')).rules;
    };
    expect(await rulesWith(marked)).toEqual(['policy-removal-allowed']);
    expect(await rulesWith(plain)).toEqual(['policy-removal-too-early']);
  });

  test('an unknown name is refused', async () => {
    await expect(policyOfFolders(crd({}), crd({}), { project: 'hermez' })).rejects.toThrow('hermes');
  });
});
