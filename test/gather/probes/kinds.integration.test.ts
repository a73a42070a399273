import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../../support/files';
import { chart, configMap, diff } from '../../support/values';

const lost = (...paths) => paths.map((path) => `values-key-lost ${path}`);
const print = (key, name = key) => `${name}: {{ toJson .Values.${key} | quote }}`;
const fixOf = (report) => report.of('values-key-lost')[0].fix;

describe('a key that still has some effect', () => {
  test('is lost where only a field of its items is ignored, and not where the field never worked', async () => {
    const each = (fields) => [`{{- range .Values.hosts }}`, `{{ .host }}: x${fields}`, '{{- end }}'];
    const old = chart({}, each('{{ .class }}{{ range .paths }}{{ .path }}{{ .exact }}{{ end }}'));
    const next = chart({}, each('{{ range .paths }}{{ .path }}{{ end }}'));
    const hosts = [{ host: 'a' }, { host: 'b', class: 'edge', typo: 1, paths: [{ path: 'p', exact: true }] }];
    const report = await diff(old, next, { hosts });
    expect(report.raised.sort()).toEqual(lost('hosts[1].class', 'hosts[1].paths[0].exact'));
    expect(report.of('values-key-unused')).toEqual([]);
  });

  test('is lost where a list that was printed is now only tested, and not where it is searched', async () => {
    const old = chart({}, [print('tls'), print('modes')]);
    const next = chart({}, ['{{ if .Values.tls }}tls: own{{ end }}', '{{ if has "a" .Values.modes }}a: b{{ end }}']);
    expect((await diff(old, next, { tls: [{ secretName: 'corp' }], modes: ['a'] })).raised).toEqual(lost('tls'));
  });

  test('is lost where it feeds only a digest of its parent, and not where it is hashed itself', async () => {
    const old = chart({}, [print('agent.tag'), print('login.password'), print('users')]);
    const next = chart({}, [
      'id: x-{{ toYaml .Values.agent | sha256sum | trunc 10 }}',
      'password: x-{{ with .Values.login }}{{ .password | sha1sum }}{{ end }}',
      '{{ range $name, $word := .Values.users }}{{ $name }}: x-{{ sha1sum $word }}',
      '{{ end }}',
    ]);
    const { raised } = await diff(old, next, {
      agent: { tag: 'two' },
      login: { password: 'secret' },
      users: { ann: 'a' },
    });
    expect(raised).toEqual(lost('agent.tag'));
  });
});

test('beside generated certificates and hashes, a lost key is found and the keys that feed them work', async () => {
  const secret = [
    '{{ $ca := genCA "ca" 1 }}crt: {{ (genSignedCert .Values.host nil nil 1 $ca).Cert | b64enc }}',
    'auth: {{ htpasswd "admin" .Values.password | b64enc }}',
  ];
  const side = (lines) => chart({}, [...secret, ...lines]);
  const report = await diff(side([print('size')]), side([]), { size: 2, host: 'a', password: 'b' });
  expect(report).toMatchObject({ raised: lost('size'), notChecked: [] });
  expect(report.of('values-key-unused')).toEqual([]);
});

test('a key is found lost in a document that follows two separators', async () => {
  const side = (lines) => chart({}, [], { 'templates/a.yaml': `---\n---\n${configMap(lines, 'a')}` });
  expect((await diff(side([print('size')]), side([]), { size: 2 })).raised).toEqual(lost('size'));
});

test('a chart that refuses a stand-in for what it generates is probed as it is', async () => {
  const picky = '{{ if lt (len (uniq (splitList "" (randAlpha 40)))) 3 }}{{ fail "too weak" }}{{ end }}';
  const report = await diff(chart({}, [picky, print('size')]), chart({}, [picky]), { size: 2 });
  expect(report).toMatchObject({ raised: lost('size'), notChecked: [] });
});

describe('a successor', () => {
  test('prints the value as it was printed, and not inside something else', async () => {
    const old = chart({ url: '' }, ['url: {{ .Values.url }}']);
    const next = (line) => chart({ urlHost: 'a', web: { address: '' } }, [line]);
    const values = { url: 'https://shop.example' };
    expect(fixOf(await diff(old, next('url: https://{{ .Values.urlHost }}'), values))).not.toContain('urlHost');
    const either = 'url: {{ .Values.web.address | default (print "https://" .Values.urlHost) }}';
    expect(fixOf(await diff(old, next(either), values))).toContain('web:\n  address: https://shop.example');
  });

  test("is neither a sibling's key nor the key of a test", async () => {
    const sized = (name, key) => configMap([print(key, 'size')], name);
    const images = { 'templates/images.yaml': sized('images', 'store.claims.images.size') };
    const claims = { images: { size: 1 }, charts: { size: 1 } };
    const old = chart({ store: { claims } }, [print('store.claims.charts.size', 'size')], images);
    const next = chart({ store: { claims: { images: { size: 1 }, charts: { test: { size: 1 } } } } }, [], {
      ...images,
      'templates/test.yaml': sized('test\n  annotations: {helm.sh/hook: test}', 'store.claims.charts.test.size'),
    });
    expect(fixOf(await diff(old, next, { store: { claims: { charts: { size: 2 } } } }))).not.toMatch(/images|test/);
  });
});

describe("a bump that leaves a key's templates as they were", () => {
  const side = (defaults, other) =>
    chart(
      { tag: 'v1', ui: { enabled: true }, ...defaults },
      [
        'image: shop:{{ .Values.tag }}',
        '{{ if and .Values.ui.enabled (ne .Values.tag "v3") }}theme: {{ .Values.theme }}{{ end }}',
      ],
      { 'templates/other.yaml': configMap([other], 'other') },
    );

  test('is still probed when a post-renderer hides which template printed what', async () => {
    const program = join(temporaryFolder({ strip: '#!/bin/sh\ngrep -v "^#"\n' }), 'strip');
    chmodSync(program, 0o755);
    const options = { engine: 'helm3', flags: ['--post-renderer', program] };
    const { raised } = await diff(side({}, 'a: b'), side({ tag: 'v3' }, 'a: b'), { theme: 'dark' }, options);
    expect(raised).toEqual(lost('theme'));
  });

  test('costs no probe', async () => {
    expect(await diff(side({}, 'a: b'), side({ tag: 'v2' }, 'a: c'), { theme: 'dark' })).toMatchObject({
      raised: [],
      renders: 2,
    });
  });

  test.each([{ tag: 'v3' }, { ui: { enabled: false } }])('still loses it to a new default: %j', async (defaults) => {
    expect((await diff(side({}, 'a: b'), side(defaults, 'a: b'), { theme: 'dark' })).raised).toEqual(lost('theme'));
  });
});

test.each([
  ['exits with 137', 'exit 137'],
  ['runs out of memory', 'echo "Error: template: shop/templates/main.yaml: out of memory" >&2; exit 1'],
])('a Helm that %s in a probe has refused nothing, and ends the check', async (_, fault) => {
  const checked = diff(
    chart({}, [print('size')]),
    chart({}, []),
    { size: 2 },
    { before: `case "$*" in *.tgz) ${fault};; esac` },
  );
  await expect(checked).rejects.toThrow('exit 2');
});
