import { describe, expect, test, vi } from 'vitest';
import { renderVariants } from '../../../src/sources/helm/batch/variants';
import { loadChart } from '../../../src/sources/helm/chart-files';
import { createRenderer } from '../../../src/sources/helm/renderer';
import { steadyChartOf } from '../../../src/values/templates/steady';
import { splitDocuments } from '../../../src/yaml/documents';
import { HELM } from '../../support/programs';
import { chart, configMap, dependingOn, subchart } from '../../support/values';

const documentsOf = (output) =>
  output &&
  splitDocuments(output)
    .map(({ text }) => text.trim())
    .sort();

/** Holds a batch against separate runs. Gives the outputs, and the number of runs that the batch took. */
async function compared(path, variants, { flags, ...options } = {}) {
  const settings = { releaseName: 'shop', namespace: 'team', isUpgrade: true, kubeVersion: '1.34.3' };
  const values = { merged: {}, layers: [], helmArgs: [] };
  const renderer = createRenderer({ chart: steadyChartOf(loadChart(path)), values, settings, flags, revision: 7 });
  const render = vi.spyOn(renderer, 'render');
  const batch = await renderVariants(
    renderer,
    variants.map((variant) => ({ values: variant })),
    options,
  );
  const runs = render.mock.calls.length;
  const separate = await Promise.all(batch.map(({ alone }) => alone()));
  expect(batch.map(({ output }) => documentsOf(output))).toEqual(separate.map(({ output }) => documentsOf(output)));
  return { runs, outputs: batch.map(({ output }) => output) };
}

const CONTEXT = [
  'values: {{ toJson .Values | quote }}',
  'types: {{ typeOf .Values }} {{ typeOf . }} {{ typeOf .Values.size }} {{ .Values.AsMap.size }}',
  'chart: {{ .Chart.Name }} {{ .Chart.IsRoot }} {{ .Template.Name }} {{ .Template.BasePath }}',
  'release: {{ toJson .Release | quote }}',
  'rest: x{{ keys .Subcharts }}x {{ .Files.Get "motd.txt" }} {{ .Capabilities.KubeVersion }} {{ .Values.unset }}',
];

describe.each(['helm3', 'helm4'])('a batch gives what separate runs give (%s)', (engine) => {
  const run = (...args) => {
    vi.stubEnv('HELM_BIN', HELM[engine]);
    return compared(...args).finally(() => vi.unstubAllEnvs());
  };
  const family = () =>
    chart(
      { size: 1, none: null, map: { a: 1, b: { c: 2 } }, global: { zone: 'a' }, store: { size: 2 }, useCache: true },
      CONTEXT,
      {
        'motd.txt': 'hello',
        ...subchart('cache', { size: 3, none: null, shown: { port: 1 }, global: { own: 'b' } }, CONTEXT),
        ...dependingOn(
          { name: 'cache', condition: 'useCache', 'import-values': [{ child: 'shown', parent: 'imported' }] },
          { name: 'cache', alias: 'store', tags: ['storage'] },
        ),
      },
    );

  test('in one run, for plain keys, globals and the keys of subcharts', async () => {
    const variants = [
      { size: 5, map: { a: 'x' } },
      {},
      { map: { b: { d: ['é\u0085\ufeff"', null] } }, none: 'set', empty: {} },
      { map: 'word', size: { now: 'a map' } },
      { map: {}, global: { zone: 'north', own: 'ours', deep: { a: 1 } } },
      { cache: { size: 10000000, shown: { port: 2 } }, store: { shown: false }, imported: { more: 1 } },
    ];
    expect((await run(family(), variants)).runs).toBe(1);
  });

  test('for nulls, conditions, tags and values that a subchart cannot take', async () => {
    const { outputs } = await run(family(), [
      { map: null, extra: null },
      { map: 'word', extra: null },
      { map: { a: 3 } },
      { cache: { size: null }, global: { zone: null } },
      { useCache: false, global: { zone: 'b' } },
      { useCache: false },
      { tags: { storage: false } },
      { store: { global: { zone: 'own', more: 1 } } },
      { cache: 'word' },
    ]);
    expect(outputs.map(Boolean)).toEqual([...Array(8).fill(true), false]);
  });

  test('for refusals by `fail`, a missing key, the notes, the schema and broken YAML', async () => {
    const path = chart(
      { deep: { a: 1 }, name: 'a' },
      ['{{ if .Values.no }}{{ fail "no" }}{{ end }}', 'a: {{ .Values.deep.a }}'],
      {
        'templates/NOTES.txt': '{{ required "a name" .Values.name }}',
        'values.schema.json': { properties: { size: { $ref: '#/$defs/size' } }, $defs: { size: { type: 'integer' } } },
      },
    );
    const bad = [{ no: true }, { deep: 'word' }, { name: '' }, { size: 'large' }, { deep: { a: 'b: [' } }];
    const { outputs, runs } = await run(path, [{ size: 1 }, ...bad, { size: 2 }]);
    expect(outputs.map(Boolean)).toEqual([true, ...bad.map(() => false), true]);
    expect(runs).toBe(5);
  });

  test('for templates that change the values, hooks, integers and random functions', async () => {
    const random = [
      'seen: {{ toJson .Values.seen | quote }} # {{ typeOf .Values.size }}',
      '{{ $ca := genCA "ca" 1 }}cert: {{ (genSignedCert .Values.host nil (list "a") 1 $ca).Cert | b64enc }}',
      'text: x{{ randAlphaNum 8 }} {{ 4 | randNumeric }} {{ htpasswd "a" .Values.host }} {{ uuidv4 }} {{ now | date "2006" }}',
    ];
    const hook = (kind) =>
      configMap([], kind).replace('data:\n  fixed', `  annotations:\n    helm.sh/hook: ${kind}\ndata:\n  fixed`);
    const path = chart({ seen: [], host: 'a' }, random, {
      'templates/z.yaml': '{{ $_ := set .Values "seen" (append .Values.seen .Values.host) }}',
      'templates/hooks.yaml': `${hook('pre-upgrade')}---\n${hook('crd-install')}`,
      'templates/empty.yaml': '',
    });
    const { outputs, runs } = await run(path, [{ size: 1 }, { host: 'b' }, { size: 1 }], { integers: true });
    expect([runs, outputs[0] === outputs[2], outputs[0].includes('int64')]).toEqual([1, true, true]);
  });

  test.each(['--no-hooks', '--skip-tests'])('under %s', async (flag) => {
    const hook = (kind) => configMap([], `${kind}\n  annotations:\n    helm.sh/hook: ${kind}`);
    await run(chart({}, [], { 'templates/hooks.yaml': `${hook('pre-upgrade')}---\n${hook('test')}` }), [{}], {
      flags: [flag],
    });
  });

  test('by falling back on them, where Helm ignores an alias whose version does not fit', async () => {
    const path = chart({}, [], {
      ...subchart('cache', {}, CONTEXT),
      ...dependingOn({ name: 'cache', alias: 'store', version: '2.0.0' }),
    });
    expect((await run(path, [{}, { cache: { size: 2 } }])).runs).toBe(3);
  });
});
