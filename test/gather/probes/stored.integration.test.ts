import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../../support/cluster';
import { HELM, reportOf, succeed } from '../../support/programs';
import { aboutValues, chart, dependingOn, subchart, valuesFile } from '../../support/values';

let cluster;
beforeAll(async () => (cluster = await startCluster()));
afterAll(() => cluster?.stop());

describe.each(['helm3', 'helm4'])('a release that %s stored', (engine) => {
  const withCache = (defaults, lines) => ({
    ...subchart('cache', defaults, lines),
    ...dependingOn({ name: 'cache' }),
    'charts/cache/templates/_helpers.tpl': '{{ define "cache.host" }}cache{{ end }}',
  });
  const common = ['host: {{ include "cache.host" . }}', 'size: {{ .Values.size | quote }}'];
  const old = chart(
    { size: 1, colour: 'red' },
    [...common, 'colour: {{ .Values.colour }}'],
    withCache({ ttl: 1 }, ['ttl: {{ .Values.ttl | quote }}']),
  );
  const next = chart(
    { size: 1, budget: { enabled: false } },
    [...common, 'budget: {{ .Values.budget.enabled | quote }}'],
    withCache({}, []),
  );
  const options = () => ({ env: { ...cluster.env, HELM_BIN: HELM[engine] } });
  const upgrade = async (...flags) =>
    aboutValues(await reportOf(['upgrade', 'shop', next, '-n', engine, ...flags], options()));

  beforeAll(async () => {
    const values = valuesFile({ size: 2, colour: 'blue', cache: { ttl: 5 } });
    await succeed(HELM[engine], ['install', 'shop', old, '-n', engine, '--create-namespace', '-f', values], options());
  });

  test("proves its own chart's keys, and a subchart's short value only with --old-chart", async () => {
    expect((await upgrade()).raised).toEqual(['values-key-lost colour', 'values-key-unproven cache.ttl']);
    expect((await upgrade('--old-chart', old)).raised).toEqual(['values-key-lost cache.ttl', 'values-key-lost colour']);
  });

  test("shows in its manifest that a subchart's key worked", async () => {
    const namespace = `${engine}-held`;
    await succeed(
      HELM[engine],
      ['install', 'shop', old, '-n', namespace, '--create-namespace', '--set', 'cache.ttl=15m'],
      options(),
    );
    expect(aboutValues(await reportOf(['upgrade', 'shop', next, '-n', namespace], options())).raised).toEqual([
      'values-key-lost cache.ttl',
    ]);
  });

  test('loses its values to a lone --set, unless the new chart ignores them or the user asks for it', async () => {
    expect((await upgrade('--set', 'budget.enabled=true')).raised).toEqual(['values-dropped size']);
    expect((await upgrade('--set', 'budget.enabled=true', '--reset-values')).raised).toEqual([]);
  });

  test('is not told to bring back a key that the user moved, and the new chart refuses', async () => {
    const strict = chart({ size: 1 }, [
      '{{ if .Values.colour }}{{ fail "colour has moved" }}{{ end }}',
      'colour: {{ .Values.theme }}',
      common[1],
    ]);
    const moved = async (set) =>
      aboutValues(await reportOf(['upgrade', 'shop', strict, '-n', engine, '--set', set], options()));
    expect((await moved('theme=blue,size=2')).raised).toEqual([]);
    const { raised, findings } = await moved('theme=blue');
    expect(raised).toEqual(['values-dropped size']);
    expect(JSON.stringify(findings)).not.toContain('reuse-values');
  });

  test('lacks the new defaults under --reuse-values', async () => {
    const { findings } = await upgrade('--reuse-values');
    expect(findings).toMatchObject([
      { rule: 'render-failed', path: 'budget', fix: expect.stringContaining('--reset-then-reuse-values') },
    ]);
  });
});
