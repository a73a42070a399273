import { expect, test } from 'vitest';
import { reachOf } from '../../src/values/templates/reach';
import { steadyTemplate } from '../../src/values/templates/steady';

const chartOf = (name, files, subcharts = []) => ({
  name,
  version: '1.0.0',
  metadata: {},
  files: new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])),
  subcharts,
});

const OTHERS = {
  'templates/_helpers.tpl':
    '{{ define "shop.size" }}{{ .Values.db.size }}{{ end }}{{ define "shop.all" }}{{ toJson . }}{{ end }}',
  'templates/config.yaml': '{{ .Values.db.size }}',
  'files/app.conf': '{{ .Values.db.size }}',
  'values.yaml': 'text: "{{ .Values.db.size }}"',
};

function readersOf(key, template, subcharts) {
  const chart = chartOf('shop', { ...OTHERS, 'templates/main.yaml': template }, subcharts);
  return reachOf(chart, {})
    .readersOf(key.split('.'))
    .map((reader) => reader.template.file);
}

test.each([
  '{{ $.Values.db.size }}',
  '{{ with .Values.db }}{{ .size }}{{ end }}',
  '{{ (.Values.db).size }}',
  '{{ index .Values "db" $name }}',
  '{{ index . "Values" "db" }}',
  '{{ dig "db" "size" 1 .Values.AsMap }}',
  '{{ $all := .Values }}',
  '{{ . | toYaml }}',
  '{{ include "shop.size" . }}',
  '{{ include "shop.all" $ }}',
  '{{ include (printf "%s.size" .Chart.Name) . }}',
  '{{ include $name . }}',
  '{{ include (print $.Template.BasePath "/config.yaml") . }}',
  '{{ tpl .Values.text . }}',
  '{{ tpl (.Files.Get "files/app.conf") . }}',
  '{{ tpl (printf "{{ .Values.%s }}" $name) . }}',
])('%s can see db.size', (template) => {
  expect(readersOf('db.size', template)).toContain('templates/main.yaml');
});

test.each([
  '{{ .Values.db.host }} .Values.db.size {{/* .Values.db.size */}}',
  '{{ (.Values.db).host }}{{ index .Values "db" "host" }}',
  '{{ with .Values.labels }}{{ toYaml . }}{{ include "shop.all" . }}{{ end }}',
  '{{ .Values.text }}',
  '{{ fail "set .Values.db.size" }}',
])('%s cannot', (template) => {
  expect(readersOf('db.size', template)).toEqual(['templates/config.yaml']);
});

test('a key that a template may copy elsewhere can reach every template, unless the copy is its own', () => {
  expect(readersOf('old', '{{ $_ := set .Values.db "size" .Values.old }}')).toHaveLength(2);
  expect(readersOf('old', '{{ $own := dict }}{{ $_ := set $own "size" .Values.old }}')).toHaveLength(1);
});

test('a subchart sees its own keys and the globals, also when its parent runs its helpers', () => {
  const cache = chartOf('cache', {
    'templates/a.yaml': '{{ .Values.global.zone }}',
    'templates/_a.tpl': '{{ define "port" }}{{ .Values.port }}{{ end }}',
  });
  const main = '{{ include "port" .Subcharts.cache }}';
  expect(readersOf('global.zone', main, [cache])).toEqual(['charts/cache/templates/a.yaml']);
  expect(readersOf('cache.port', main, [cache])).toEqual(['templates/main.yaml']);
});

test('only functions are made steady, not text, fields or strings that are named like them', () => {
  const template = 'now {{ .now }} {{ $now }} {{ "now" }} {{/* now */}} {{ `{{ uuidv4 }}` }}';
  expect(steadyTemplate(template)).toBe(template);
  expect(steadyTemplate('{{ print (randAlpha (int 3)) now }}')).not.toMatch(/randAlpha|now/);
});
