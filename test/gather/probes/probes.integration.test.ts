import { describe, expect, test } from 'vitest';
import { chart, configMap, dependingOn, diff, subchart, valuesFile } from '../../support/values';

const lost = (...paths) => paths.map((path) => `values-key-lost ${path}`);
const print = (key, name = key) => `${name}: {{ toJson .Values.${key} | quote }}`;

describe('a lost key', () => {
  test.each(['helm3', 'helm4'])(
    'is found whatever its type, though values.yaml still lists it (%s)',
    async (engine) => {
      const defaults = { text: 'a', count: 1, flag: false, list: [], cleared: { a: 1 }, emptied: ['a'], kept: 'a' };
      const values = { text: 'b', count: 2, flag: true, list: [{ port: 1 }], cleared: null, emptied: [], kept: 'b' };
      const old = chart(
        defaults,
        Object.keys(defaults).map((key) => print(key)),
      );
      const { raised, code } = await diff(old, chart(defaults, [print('kept')]), values, { engine });
      expect(raised).toEqual(lost('text', 'count', 'flag', 'list', 'cleared', 'emptied'));
      expect(code).toBe(1);
    },
  );

  test('is told from the keys that feed or pick a long embedded file', async () => {
    const constant = (word) => `{{\`${JSON.stringify({ panels: Array(200).fill(word) })}\`}}`;
    const board = (zone) => [
      'board.json: |-',
      `  {{ if .Values.dark }}${constant('black')}{{ else }}${constant('white')}{{ end }}{{ .Values.title }}${zone}`,
    ];
    const defaults = { dark: false, title: 'a', zone: 'utc' };
    const [old, next] = ['{{ .Values.zone }}', 'utc'].map((zone) => chart(defaults, board(zone)));
    const { raised } = await diff(old, next, { dark: true, title: 'b', zone: 'cet' });
    expect(raised).toEqual(lost('zone'));
  });

  test('is reported at the highest key that is not read, with its line and the YAML to paste', async () => {
    const old = chart(
      { db: { host: '', password: '' }, log: { level: 'info', color: 'no' } },
      ['db.host', 'db.password', 'log.level', 'log.color'].map((key) => print(key)),
    );
    const next = chart({ store: { db: { host: '', password: '' } }, log: { level: 'info' } }, [
      print('store.db.host', 'db.host'),
      print('store.db.password', 'db.password'),
      print('log.level'),
    ]);
    const report = await diff(
      old,
      next,
      'log:\n  level: debug\n  color: always\ndb:\n  host: north\n  password: hunter2\n',
    );
    expect(report.raised).toEqual(lost('log.color', 'db'));
    const [, moved] = report.of('values-key-lost');
    expect(moved.location.line).toBe(4);
    expect(moved.message).toContain('db.host and db.password');
    expect(moved.fix).toMatch(/store:\n {2}db:\n {4}host: north\n# Move db\.password .*to store\.db\.password$/);
    expect(JSON.stringify(report)).not.toContain('hunter2');
  });

  test('gets a successor of another name from its place, and an opposite switch gets the opposite value', async () => {
    const old = chart({ colour: 'red', disableCache: false }, [
      print('colour'),
      '{{ if not .Values.disableCache }}cache: text{{ end }}',
    ]);
    const next = chart({ theme: 'red', cache: { enabled: true } }, [
      print('theme', 'colour'),
      '{{ if .Values.cache.enabled }}cache: text{{ end }}',
    ]);
    const fixes = (await diff(old, next, { colour: 'blue', disableCache: true }))
      .of('values-key-lost')
      .map(({ fix }) => fix);
    expect(fixes).toEqual([
      expect.stringContaining('theme: blue'),
      expect.stringContaining('cache:\n  enabled: false'),
    ]);
  });

  test('is not sent to a key of the same name that belongs to another component', async () => {
    const api = { 'templates/api.yaml': configMap([print('api.size', 'size')], 'api') };
    const old = chart({ web: { size: 1 }, api: { size: 1 } }, [print('web.size', 'size')], api);
    const { findings } = await diff(old, chart({ api: { size: 1 } }, [], api), { web: { size: 2 } });
    expect(findings).toMatchObject([{ rule: 'values-key-lost', fix: expect.not.stringMatching(/\bapi\b/) }]);
  });

  test('below a switch whose default goes off names the switch', async () => {
    const lines = ['{{ if .Values.ui.enabled }}theme: {{ .Values.ui.theme }}{{ end }}'];
    const side = (enabled) => chart({ ui: { enabled, theme: 'light' } }, lines);
    const { raised, findings } = await diff(side(true), side(false), { ui: { theme: 'dark' } });
    expect(raised).toEqual(lost('ui.theme'));
    expect(findings[0].fix).toContain('ui:\n  enabled: true');
  });

  test('is not saved by a checksum, a comment, NOTES.txt or random output, and is by a hook', async () => {
    const values = { summed: 'b', remarked: 'b', noted: 'b', hooked: 'b', password: 'b' };
    const annotated = (name, annotation, line) =>
      configMap([line], name).replace(/^data:/m, `  annotations:\n    ${annotation}\ndata:`);
    const next = chart({}, ['password: {{ randAlphaNum 8 | quote }}', 'at: {{ now | unixEpoch | quote }}'], {
      'templates/sum.yaml': annotated('sum', 'checksum/config: {{ .Values.summed | sha256sum }}', ''),
      'templates/hook.yaml': annotated('hook', 'helm.sh/hook: pre-upgrade', print('hooked')),
      'templates/remark.yaml': configMap(['# {{ .Values.remarked }}'], 'remark'),
      'templates/NOTES.txt': '{{ .Values.noted }}',
    });
    const { raised } = await diff(
      chart(
        {},
        Object.keys(values).map((key) => print(key)),
      ),
      next,
      values,
    );
    expect(raised).toEqual(lost('summed', 'remarked', 'noted', 'password'));
  });

  test('is found when the chart still tests it, but no longer prints it', async () => {
    const lines = [print('replicas'), '{{ if gt (int .Values.replicaCount) 1 }}election: leader{{ end }}'];
    const old = chart({ replicaCount: 1 }, [print('replicaCount', 'replicas')]);
    const { raised, findings } = await diff(old, chart({ replicas: 1 }, lines), { replicaCount: 4 });
    expect(raised).toEqual(lost('replicaCount'));
    expect(findings[0].fix).toContain('replicas: 4');
  });

  test('is found when a subchart gets an alias, while its global and its condition work on', async () => {
    const cache = subchart('cache', { size: 1, global: { zone: '' } }, [print('size'), print('global.zone')]);
    const side = (alias) =>
      chart({ useCache: false }, [], { ...cache, ...dependingOn({ name: 'cache', alias, condition: 'useCache' }) });
    const { raised, findings } = await diff(side(undefined), side('store'), {
      useCache: true,
      cache: { size: 2 },
      global: { zone: 'north' },
    });
    expect(raised).toEqual(lost('cache'));
    expect(findings[0].fix).toContain('store:\n  size: 2');
  });
});

describe('a working key stays quiet', () => {
  test('when it is encoded, tested for, computed with, bounded by a schema, or read as a fallback', async () => {
    const values = {
      token: 'abc',
      mode: 'solo',
      tls: 'yes',
      workers: 3,
      level: 'debug',
      oldName: 'b',
      a: true,
      b: false,
    };
    const old = chart(
      { mode: 'pair' },
      Object.keys(values).map((key) => print(key)),
    );
    const lines = [
      '{{ if eq .Values.mode "pair" }}peer: second{{ end }}',
      '{{ if .Values.tls }}scheme: https{{ end }}',
      'threads: {{ mul .Values.workers 2 | quote }}',
      'level: {{ .Values.level | upper }}',
      'name: {{ .Values.newName | default .Values.oldName }}',
      '{{ if ne .Values.a .Values.b }}differ: text{{ end }}',
    ];
    const next = chart({ mode: 'solo', a: false, b: false }, lines, {
      'values.schema.json': { properties: { level: { enum: ['debug'] }, workers: { maximum: 3 } } },
      'templates/secret.yaml': configMap(['token: {{ b64enc .Values.token }}']).replace('ConfigMap', 'Secret'),
    });
    expect(await diff(old, next, values)).toMatchObject({ raised: [], notChecked: [] });
  });

  test('when it now switches a subchart that holds only crds/', async () => {
    const crd = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'as.shop.example' },
    };
    const next = chart({ installCrds: true }, [], {
      ...dependingOn({ name: 'crds', condition: 'installCrds' }),
      'charts/crds/Chart.yaml': { apiVersion: 'v2', name: 'crds', version: '1.0.0' },
      'charts/crds/crds/a.yaml': crd,
    });
    expect(
      (await diff(chart({ installCrds: true }, [print('installCrds')]), next, { installCrds: false })).raised,
    ).toEqual([]);
  });

  test('when it only ever counted on a first install', async () => {
    const lines = ['{{ if .Release.IsInstall }}seed: {{ .Values.seed }}{{ end }}'];
    expect((await diff(chart({}, lines), chart({}, [...lines, 'more: text']), { seed: 'demo' })).raised).toEqual([]);
  });

  test("when it only counted until the old chart's lookup found the release, and not the other way round", async () => {
    const found = '(lookup "v1" "ConfigMap" .Release.Namespace "").items';
    const raisedIf = async (test) =>
      (await diff(chart({}, [`{{ if ${test} }}seed: {{ .Values.seed }}{{ end }}`]), chart({}, []), { seed: 'demo' }))
        .raised;
    expect(await raisedIf(`not ${found}`)).toEqual([]);
    expect(await raisedIf(found)).toEqual(lost('seed'));
  });

  test.each([{ ui: { theme: 'dark', enabled: false } }, { ui: { theme: 'dark' } }])(
    'when the user turns its parent off: %j',
    async (values) => {
      const side = (more) =>
        chart({ ui: { enabled: false } }, ['{{ if .Values.ui.enabled }}theme: {{ .Values.ui.theme }}{{ end }}', more]);
      const flags = ['--old-values', valuesFile({ ui: { theme: 'dark', enabled: true } })];
      expect((await diff(side(''), side('more: text'), values, { flags })).raised).toEqual([]);
    },
  );

  test('when the chart compares it with an integer that only --set gives', async () => {
    const side = (more) => chart({}, ['{{ if eq .Values.size 2 }}pair: text{{ end }}', more]);
    const report = await diff(side(print('gone')), side(''), undefined, { flags: ['--set', 'size=2,gone=a'] });
    expect(report).toMatchObject({ raised: lost('gone'), notChecked: [] });
  });
});

test('a probe that the chart refuses is no regression, and is not passed over in silence', async () => {
  const next = chart({}, ['{{ if ne (toString .Values.legacy) "false" }}{{ fail "legacy is gone" }}{{ end }}']);
  const { raised, notChecked } = await diff(chart({ legacy: true }, [print('legacy')]), next, { legacy: false });
  expect(raised).toEqual([]);
  expect(notChecked).toMatchObject([{ what: expect.stringContaining('legacy') }]);
});

test('a key that no template ever read is a note', async () => {
  const report = await diff(chart({ agentImage: { tag: 'a' } }, []), chart({}, []), { agentImage: { tag: 'b' } });
  expect(report.findings).toMatchObject([{ rule: 'values-key-unused', effect: 'note', path: 'agentImage' }]);
});

test('a key kept beside its successor is a note', async () => {
  const old = chart({ logLevel: 'info' }, [print('logLevel', 'level')]);
  const report = await diff(old, chart({ log: { level: 'info' } }, [print('log.level', 'level')]), {
    logLevel: 'debug',
    log: { level: 'debug' },
  });
  expect(report.findings).toMatchObject([{ rule: 'values-key-left-over', effect: 'note', path: 'logLevel' }]);
});

describe('among 40 switches that a disabled part would read', () => {
  const switches = (value) => Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`key${index}`, value]));
  const disabled = Object.keys(switches(false)).map((key) => print(key));
  const side = (lines) =>
    chart({ ...switches(false), audit: false }, lines, {
      'templates/off.yaml': `{{- if false }}\n${configMap(disabled, 'off')}{{- end }}`,
    });
  const values = { ...switches(true), audit: true };

  test('a lost one costs few renders', async () => {
    const { raised, renders } = await diff(side([print('audit')]), side([]), values);
    expect(raised).toEqual(lost('audit'));
    expect(renders).toBeLessThan(12);
  });

  test('one that works is found, though no template spells it out', async () => {
    const byComputedName = 'audit: {{ get .Values (print "key" 7) | quote }}';
    const { raised } = await diff(side([print('audit'), print('key7')]), side([byComputedName]), values);
    expect(raised).toEqual(lost('audit'));
  });
});

describe('with 120 keys', () => {
  const settings = (changed) =>
    Object.fromEntries(
      Array.from({ length: 120 }, (_, index) => [
        `key${index}`,
        [changed, Number(changed), `text-${changed}`][index % 3],
      ]),
    );
  const side = (keys) =>
    chart(
      Object.fromEntries(Object.entries(settings(false)).filter(([key]) => keys.includes(key))),
      keys.map((key) => print(key)),
    );
  const all = Object.keys(settings(false));
  const gone = ['key30', 'key31', 'key32'];
  const sides = () => [side(all), side(all.filter((key) => !gone.includes(key)))];

  test('a few renders find the lost ones', async () => {
    const { raised, renders } = await diff(...sides(), settings(true));
    expect(raised).toEqual(lost(...gone));
    expect(renders).toBeLessThan(35);
  });

  test('a copied values.yaml gets one note', async () => {
    const { findings, renders } = await diff(...sides(), settings(false));
    expect(findings).toMatchObject([{ rule: 'values-key-left-over', message: expect.stringContaining('3 keys') }]);
    expect(renders).toBeLessThan(15);
  });

  test('no user values, or no change, cost no render', async () => {
    expect((await diff(...sides())).renders).toBe(2);
    expect(await diff(side(all), side(all), settings(true))).toMatchObject({ renders: 2, findings: [] });
  });
});
