// What --fix must not take for a successor, and what it says of a chart that does not render.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseYaml } from '../../../src/yaml/parse';
import { temporaryChart } from '../../support/files';
import { HELM, reportOf } from '../../support/programs';
import { aboutValues, chart, configMap, valuesFile } from '../../support/values';

async function check(old, next, values, ...flags) {
  const file = valuesFile(values);
  const report = await reportOf(['diff', old, next, '-f', file, ...flags], { env: { HELM_BIN: HELM.helm4 } });
  const text = readFileSync(file, 'utf8');
  return { ...aboutValues(report), text, values: parseYaml(text, file) };
}

const print = (field, key) => `${field}: {{ .Values.${key} | quote }}`;

const pods = (containers) =>
  `apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\nspec:\n  selector: {matchLabels: {app: shop}}\n` +
  `  template:\n    metadata: {labels: {app: shop}}\n    spec:\n      containers:\n      - {name: shop, image: "shop:1"}\n${containers}`;

describe('a key is not taken for the successor', () => {
  it('when it has the same name and feeds another object', async () => {
    const old = chart({ mode: 'slow' }, [print('mode', 'mode')], { 'templates/job.yaml': configMap([], 'job') });
    const next = chart({ job: { mode: 'slow' } }, [], {
      'templates/job.yaml': configMap([print('mode', 'job.mode')], 'job'),
    });
    const { text, raised } = await check(old, next, 'mode: fast\n', '--fix');
    expect([text, raised]).toEqual(['mode: fast\n', ['values-key-lost mode']]);
  });

  it('when it feeds the right place and another too', async () => {
    const old = chart({ zone: 'a' }, [print('zone', 'zone')], { 'templates/job.yaml': configMap([], 'job') });
    const next = chart({ all: { zone: 'a' } }, [print('zone', 'all.zone')], {
      'templates/job.yaml': configMap([print('zone', 'all.zone')], 'job'),
    });
    expect((await check(old, next, 'zone: north\n', '--fix')).text).toBe('zone: north\n');
  });

  it('when it gives the image to a sidecar that does something else', async () => {
    const sidecar = (key, rest) =>
      pods(
        `{{- if .Values.${key}.enabled }}\n      - {name: ${key}, image: "{{ .Values.${key}.image }}", ${rest}}\n{{- end }}\n`,
      );
    const version = (key, rest) =>
      temporaryChart({
        'values.yaml': { [key]: { enabled: false, image: 'x:1' } },
        'templates/pods.yaml': sidecar(key, rest),
      });
    const old = version('editor', 'args: [serve, --port, "8080"], workingDir: /src, ports: [{containerPort: 8080}]');
    const values = 'editor:\n  enabled: true\n  image: editor:2\n';
    expect((await check(old, version('tunnel', 'args: [connect]'), values, '--fix')).text).toBe(values);
  });
});

it("carries a value that the new chart's default happens to equal", async () => {
  const old = chart({ level: 'info' }, [print('level', 'level')]);
  const next = chart({ log: { level: 'warn', format: 'warn' } }, [
    print('level', 'log.level'),
    print('format', 'log.format'),
  ]);
  expect((await check(old, next, 'level: warn\n', '--fix')).values).toEqual({ log: { level: 'warn' } });
});

describe('a chart that does not render', () => {
  const old = () =>
    chart({ db: 'p', cache: 'q', banner: 'r' }, [print('a', 'db'), print('b', 'cache'), print('c', 'banner')]);
  const next = (files) =>
    chart({ db: { name: 'p' }, cache: { name: 'q' } }, [print('a', 'db.name'), print('b', 'cache.name')], files);
  const values = 'db: one\ncache: two\nbanner: three\n';

  it('has every key at fault named with its line, and the lost ones too', async () => {
    const { findings } = await check(old(), next(), values);
    expect(findings.map(({ rule, path, location }) => [location.line, rule, path]).sort()).toEqual([
      [1, 'render-failed', 'db'],
      [2, 'render-failed', 'cache'],
      [3, 'values-key-lost', 'banner'],
    ]);
  });

  it('has a refused key with no successor commented out, and still fails', async () => {
    const schema = { additionalProperties: false, properties: { db: {}, cache: {} } };
    const fixed = await check(old(), next({ 'values.schema.json': schema }), values, '--fix');
    expect(fixed.values).toEqual({ db: { name: 'one' }, cache: { name: 'two' } });
    expect(fixed.text).toContain('# banner: three');
    expect([fixed.code, fixed.raised]).toEqual([1, ['values-key-not-carried banner']]);
  });

  it('has a value moved to the key that it now requires, and no stand-in written', async () => {
    const before = chart({ token: '' }, [print('token', 'token')]);
    const after = chart({ auth: { key: '', realm: '' } }, [
      'token: {{ required "give the key" .Values.auth.key | quote }}',
      'realm: {{ required "give the realm" .Values.auth.realm | quote }}',
    ]);
    const fixed = await check(before, after, 'token: mine\n', '--fix');
    expect([fixed.values, fixed.raised]).toEqual([{ auth: { key: 'mine' } }, ['render-failed auth.realm']]);
  });
});
