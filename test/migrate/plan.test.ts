import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { catalogFor } from '../../src/deprecations/pins';
import { inventoryToMigrate, planMigration } from '../../src/migrate/plan';
import { encoderOf } from '../../src/yaml/splice';
import { decodeText } from '../../src/yaml/text';
import { deployment, filesOf, helmRelease, hermesEntries, catalogWith, object, textOf } from '../support/registry';

function plan(contents, settings) {
  const files = filesOf(contents);
  return planMigration(files, catalogFor(inventoryToMigrate(files), catalogWith(settings)).catalog);
}

const renamed = (surface, name, replacement, rest) => ({ surface, name, replacement, rewrite: true, ...rest });
const registry = hermesEntries(
  renamed('values-key', 'metrics.port', 'metrics.listenPort'),
  renamed('field', 'spec.first', 'spec.second'),
  renamed('field', 'spec.second', 'spec.third'),
  renamed('label', 'example.test/old', 'example.test/new'),
);
const instance = (spec) => object('hermes.agent/v1', 'HermesInstance', { spec });
const LIST = 'apiVersion: v1\nkind: List\nitems:\n';

describe('rewrites', () => {
  test.each([
    ['an API version', object('batch/v1beta1', 'CronJob'), 'batch/v1beta1', 'batch/v1'],
    ['the item of a List', `${LIST}- {apiVersion: batch/v1beta1, kind: CronJob}\n`, 'batch/v1beta1', 'batch/v1'],
    ['a field of a pod template', deployment({ serviceAccount: 'a' }), 'serviceAccount', 'serviceAccountName'],
    [
      'a value',
      object('v1', 'Service', { spec: { trafficDistribution: 'PreferClose' } }),
      'PreferClose',
      'PreferSameZone',
    ],
    ['a label', deployment({ nodeSelector: { 'beta.kubernetes.io/os': 'linux' } }), 'beta.kubernetes', 'kubernetes'],
    ['an annotation', deployment({}, { annotations: { 'karpenter.sh/do-not-evict': 'true' } }), 'evict', 'disrupt'],
    ['a values key', helmRelease('hermes-operator', '*', { values: { metrics: { port: 1 } } }), ' port', ' listenPort'],
    ['a replacement that is replaced in turn', instance({ first: 1 }), 'first', 'third'],
    [
      'an anchor whose every alias means the same',
      'apiVersion: a/v1\nkind: A\na: {nodeSelector: &n {beta.kubernetes.io/os: b}}\nb: {nodeSelector: *n}\n',
      'beta.k',
      'k',
    ],
  ])('%s', (_, content, from, to) => {
    const { texts, leftAlone } = plan({ 'a.yaml': content }, { registry });
    expect([texts.get('a.yaml'), leftAlone]).toEqual([textOf(content).replace(from, to), []]);
  });
});

describe('lists and leaves alone', () => {
  const selecting = deployment({}, { labels: { 'example.test/old': 'a' } });
  selecting.spec.selector.matchLabels = { 'example.test/old': 'a' };

  test.each([
    [object('networking.k8s.io/v1beta1', 'Ingress'), 'more than a new name'],
    [object('policy/v1beta1', 'PodDisruptionBudget', { spec: { selector: {} } }), 'it must set spec.selector'],
    [
      object('kustomize.toolkit.fluxcd.io/v1beta2', 'Kustomization', { spec: { validation: 'client' } }),
      'it sets spec.validation',
    ],
    [deployment({ nodeSelector: { 'beta.kubernetes.io/os': 'a', 'kubernetes.io/os': 'b' } }), 'is set too'],
    [selecting, 'a selector cannot change'],
    [instance({ runtime: {} }), 'nothing simply replaces it'],
    ['apiVersion: &v batch/v1beta1\nkind: CronJob\nnote: *v\n', 'an anchor'],
    [
      object('argoproj.io/v1alpha1', 'Application', {
        spec: { source: { chart: 'hermes-operator', helm: { values: 'metrics:\n  port: 1\n' } } },
      }),
      'inside a text',
    ],
    ['{{ if .Values.a }}\napiVersion: batch/v1beta1\nkind: CronJob\n{{ end }}\n', 'written in a template'],
  ])('case %#', (content, why) => {
    const { texts, leftAlone } = plan({ 'a.yaml': content }, { registry });
    expect([texts.size, leftAlone[0].text]).toEqual([0, expect.stringContaining(why)]);
  });

  test('a patch whose base cannot move', () => {
    const release = (spec) => object('kustomize.toolkit.fluxcd.io/v1beta2', 'Kustomization', { spec });
    const { texts, leftAlone } = plan({ 'base.yaml': release({ validation: 'client' }), 'patch.yaml': release({}) });
    expect([texts.size, leftAlone[1].text]).toEqual([0, expect.stringContaining('the same object')]);
  });

  test('a patch that targets the old version', () => {
    const target = { kind: 'CronJob', version: 'v1beta1' };
    const files = {
      'a.yaml': object('batch/v1beta1', 'CronJob'),
      'kustomization.yaml': { patches: [{ target }, { target: { ...target, kind: 'Other' } }] },
    };
    expect(plan(files).leftAlone).toMatchObject([{ location: { file: 'kustomization.yaml', line: 4 } }]);
  });
});

test('entries that lead in a circle are an error', () => {
  const circle = hermesEntries(renamed('field', 'spec.a', 'spec.b'), renamed('field', 'spec.b', 'spec.a'));
  expect(() => plan({ 'a.yaml': instance({ a: 1 }) }, { registry: circle })).toThrow('lead in a circle');
});

test('changes only the intended bytes, and nothing on a second run', () => {
  // Each file is spelt twice from the same choices: with the old names, and with the new ones.
  const OLD = { api: 'halos.dev/v1alpha1', label: 'beta.kubernetes.io/os' };
  const NEW = { api: 'halos.dev/v1', label: 'kubernetes.io/os' };
  const quote = fc.constantFrom('', "'", '"');
  const comment = fc.constantFrom('', ' # é 😀', `  # apiVersion: ${OLD.api}`, ' \t');
  const decoy = fc.constantFrom(
    'name: 漢字',
    `note: ${OLD.api}`,
    `nested: {apiVersion: ${OLD.api}, kind: Ring}`,
    `text: |\n  apiVersion: ${OLD.api}\n  kind: Ring`,
    `tolerations: [{key: ${OLD.label}}]`,
    `# ${OLD.label}: linux\n`,
    'number: 0o17',
  );
  const document = fc
    .record({
      quote,
      keyQuote: quote,
      comment,
      gap: fc.constantFrom(' ', '   ', '\n  '),
      kind: fc.constantFrom('Ring', 'Toggle', 'Unlisted'),
      decoys: fc.uniqueArray(decoy),
      at: fc.nat(7),
      flow: fc.boolean(),
    })
    .map(({ quote, keyQuote, comment, gap, kind, decoys, at, flow }) => (names) => {
      const api = `${keyQuote}apiVersion${keyQuote}:${gap}${quote}${kind === 'Unlisted' ? OLD.api : names.api}${quote}${comment}`;
      const label = `${quote}${names.label}${quote}: linux`;
      return [
        ...decoys.slice(0, at),
        api,
        `kind: ${kind}`,
        flow ? `nodeSelector: {${label}}` : `nodeSelector:\n    ${label}`,
        ...decoys.slice(at),
      ].join('\n');
    });
  const encodings = [
    (text) => Buffer.from(text),
    (text) => Buffer.from(`\uFEFF${text}`),
    (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  ];
  const file = fc.record({
    documents: fc.array(document, { minLength: 1, maxLength: 4 }),
    separator: fc.constantFrom('\n---\n', '\n--- # next\n', '\n...\n---\n', '\n---\n# only a comment\n---\n'),
    lineEnd: fc.constantFrom('\n', '\r\n'),
    ending: fc.constantFrom('', '\n', '\n\n'),
    encode: fc.constantFrom(...encodings),
  });

  const catalog = catalogWith();
  const migrated = (bytes) => {
    const text = planMigration([{ file: 'a.yaml', text: decodeText(bytes) }], catalog).texts.get('a.yaml');
    return text && encoderOf(bytes)(text);
  };
  const property = fc.property(file, ({ documents, separator, lineEnd, ending, encode }) => {
    const spelt = (names) =>
      encode((documents.map((spell) => spell(names)).join(separator) + ending).replaceAll('\n', lineEnd));
    expect(migrated(spelt(OLD)).toString('latin1')).toBe(spelt(NEW).toString('latin1'));
    expect(migrated(spelt(NEW))).toBeUndefined();
  });
  fc.assert(property, { seed: 20261002, numRuns: 300 });
});
