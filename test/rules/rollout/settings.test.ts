import { describe, expect, it } from 'vitest';
import { settingsRules } from '../../../src/rules/rollout/settings';
import { findingsOf } from '../../support/upgrade';
import { configMap, deployment, secret, summaryOf } from '../lifecycle/objects';

const summary = (parts) => summaryOf(settingsRules, parts);

/** A render, with the chart and the values that it stands for. */
function side(resources, merged = {}, { defaults = {}, template = '' } = {}) {
  const files = [
    ['values.yaml', JSON.stringify(defaults)],
    ['templates/_all.tpl', template],
  ];
  const chart = {
    name: 'shop',
    metadata: {},
    subcharts: [],
    files: new Map(files.map(([name, text]) => [name, Buffer.from(text)])),
  };
  return { resources, chart, values: { merged, layers: [] } };
}

const file = (text) => configMap('conf', { 'app.ini': text });

describe('a misprinted value', () => {
  it.each([
    ['pin=%!s(float64=48151623)', 'regression'],
    ['host=<no value>', 'regression'],
    ['tags=map[a:48151623]', 'breaking'],
    ['size=4.8151623e+07', 'breaking'],
  ])('%s is named and not quoted', (text, effect) => {
    const findings = findingsOf(settingsRules, { old: side(file('a=b')), new: side(file(text), { pin: 48151623 }) });
    expect(findings).toMatchObject([{ rule: 'value-misprinted', effect, path: 'data["app.ini"]' }]);
    expect(JSON.stringify(findings)).not.toContain('8151623');
  });

  it('is nothing when it was there before, or is written out', () => {
    const values = { size: 1e6 };
    expect(summary({ old: side(file('a=1e+06'), values), new: side(file('b=1\na=1e+06'), values) })).toEqual([]);
    expect(summary({ old: side(file('')), new: side(file('a > 1e+06'), values, { template: 'a > 1e+06' }) })).toEqual(
      [],
    );
  });
});

describe('a garbled Secret', () => {
  it.each([btoa('hunter2'), '"hunter2"', 'hunter2\n'])('holds %j for the old value', (password) => {
    const findings = findingsOf(settingsRules, {
      old: side(secret('db', { password: 'hunter2' })),
      new: side(secret('db', { password })),
    });
    expect(findings).toMatchObject([{ rule: 'secret-garbled', effect: 'regression' }]);
    expect(JSON.stringify(findings)).not.toMatch(/hunter2|aHVudGVy/);
  });

  it("is not one that the user's own edit changes", () => {
    const [old, next] = [btoa('hunter2'), 'hunter2'].map((password) => side(secret('db', { password }), { password }));
    expect(summary({ old, new: next })).toEqual([]);
  });
});

describe('$(NAME)', () => {
  const [host, url] = [
    { name: 'HOST', value: 'a' },
    { name: 'URL', value: 'http://$(HOST)' },
  ];
  const after = (container) =>
    summary({ old: deployment('shop', { container: { env: [host, url] } }), new: deployment('shop', { container }) });

  it('needs its variable above it', () => {
    expect(after({ env: [url, host] })).toEqual(['variable-not-expanded regression shop']);
    expect(after({ args: ['--host=$(HOST)'] })).toEqual(['variable-not-expanded regression shop']);
    expect(after({ env: [url], envFrom: [{ secretRef: { name: 'unseen' } }] })).toEqual([
      'variable-not-expanded breaking shop',
    ]);
    expect(after({ args: ['$(date) $$(HOST) $(DB_SERVICE_HOST)'] })).toEqual([]);
  });
});

describe("the user's false or 0", () => {
  const between = (old, next, values, template) =>
    summary({ old: side(old, values), new: side(next, values, { template }) });
  const replicas = (count) => deployment('shop', { spec: { replicas: count } });
  const LOST = ['values-false-or-zero-lost regression'];

  it('is lost to default and to with', () => {
    expect(between(replicas(0), replicas(1), { count: 0 }, '{{ .Values.count | default 1 }}')).toEqual(LOST);
    expect(between(replicas(0), replicas(undefined), { replicas: 0 }, '{{ with .Values.replicas }}')).toEqual(LOST);
    expect(
      between(
        file('a=1\nopen = false'),
        file('a=1\nopen = true'),
        { signup: false },
        '{{ default true .Values.signup }}',
      ),
    ).toEqual(LOST);
  });

  it('is not blamed for a change that no action on it explains', () => {
    expect(between(replicas(0), replicas(1), { retries: 0 }, '{{ .Values.retries | default 0 }}')).toEqual([]);
  });
});

describe('a name of a removed default', () => {
  const at = (exporter, used) =>
    side(
      file(`exporters:\n  ${exporter}: {}\npipeline:\n  exporters:\n  - ${used}\n`),
      { config: { pipeline: { exporters: [used] } } },
      { defaults: { config: { exporters: { [exporter]: {} } } } },
    );

  it('matters only while the values use it', () => {
    expect(summary({ old: at('logging', 'logging'), new: at('debug', 'logging') })).toEqual([
      'values-name-removed-default regression',
    ]);
    expect(summary({ old: at('logging', 'logging'), new: at('debug', 'debug') })).toEqual([]);
  });
});

it("warns of the user's list as Go prints it", () => {
  const values = { hosts: ['a', 'b'] };
  const printing = (text) => summary({ old: side(file('hosts=a,b'), values), new: side(file(text), values) });
  expect(printing('hosts=[a b]')).toEqual(['value-misprinted breaking conf']);
  expect(printing('hosts=[a, b]')).toEqual([]);
});

it("warns of a new key that holds the user's value in base64", () => {
  const holding = (token) => summary({ old: side([]), new: side(secret('db', { token }), { token: 'hunter2' }) });
  expect(holding(btoa('hunter2'))).toEqual(['secret-garbled breaking db']);
  expect(holding('hunter2')).toEqual([]);
});

it("finds the user's 0 lost inside a with", () => {
  const scaled = (replicas, action) =>
    side(
      deployment('shop', { spec: { replicas } }),
      { web: { count: 0 } },
      { template: `{{ with .Values.web }}{{ ${action} }}{{ end }}` },
    );
  expect(summary({ old: scaled(0, '.count'), new: scaled(1, '.count | default 1') })).toEqual([
    'values-false-or-zero-lost regression',
  ]);
  expect(summary({ old: scaled(0, '.count'), new: scaled(1, '.other | default 1') })).toEqual([]);
});
