// The complaints are Helm's own, from 3.19 and 4.2.
import { expect, test } from 'vitest';
import { hideUrlCredentials } from '../../src/model/secrets';
import { complaintsIn } from '../../src/values/failure';
import { readableWords, withoutQuotedInput } from '../../src/values/quotations';
import { withFiles } from '../../src/yaml/chart-values';

const chart = withFiles(
  { name: 'shop', version: '1.0.0', metadata: {}, files: new Map(), subcharts: [] },
  {
    'Chart.yaml': 'name: shop',
    'templates/a.yaml':
      '{{ fail (printf "Unknown image:\\n%s; set db.password in %s" .Values.image .Release.Namespace) }}',
    'values.schema.json': '{"pattern": "^[a-z]+$"}',
  },
);
const values = { db: { password: 'x' }, image: 'docker.io/legacy/redis:7', labels: { 'a.io/b': 'x' } };
const clean = (complaint) => withoutQuotedInput(complaint, readableWords(chart, [values], ['team']));

test.each([
  "yaml: unknown anchor 'Zq1' referenced",
  "yaml: anchor 'Zq1' value contains itself",
  'yaml: cannot decode !!str `Zq1` as a !!int',
  'yaml: invalid map key: map[interface {}]interface {}{"Zq1":interface {}(nil)}',
  'unsupported map key of type: %!s(<nil>), key: <nil>, value: "Zq1"',
  'error reading yaml document: invalid Yaml document separator: Zq1',
  'error calling tpl: cannot parse template "Zq1 {{ Zq2 }} \\"x": template: gotpl:1: function "Zq2" not defined',
  'executing "gotpl" at <.Zq1.Zq2>: nil pointer evaluating interface {}.Zq2',
  'error parsing regexp: missing closing ): `(Zq1`Zq2`',
  'error calling semverCompare: improper constraint: Zq1 "Zq2',
  'failed parsing --set data: key "Zq1" has no value',
  'failed parsing --set-json data db.password=Zq1',
])('the input is dropped from: %s', (complaint) => {
  expect(clean(complaint)).not.toContain('Zq');
});

test("a chart's own message keeps its words, its keys and the names of images", () => {
  const message =
    'execution error at (shop/templates/a.yaml:1:3): Unknown image: docker.io/legacy/redis:7; set db.password in team';
  expect(clean(message)).toBe(message);
});

test("a schema's complaints keep their keys and rules", () => {
  const complaint =
    "values don't meet the specifications of the schema(s) in the following chart(s): shop: " +
    "- at '/db/password': 'shop\\' - at \\'/x' does not match pattern '^[a-z]+$' " +
    "- at '/labels/a.io~1b': maximum: got 4.8291736×10⁰⁷, want 5 - at '': missing properties 'one', 'two'";
  expect(complaintsIn(clean(complaint), 'shop', values)).toMatchObject([
    { path: ['db', 'password'], reason: expect.stringMatching(/^[^']*'\^\[a-z\]\+\$'$/) },
    { path: ['labels', 'a.io/b'], reason: expect.not.stringContaining('829') },
    { path: ['one'] },
    { path: ['two'] },
  ]);
});

test.each([
  'https://reader:Zq1/Zq2@charts.example.com/stable',
  'https://reader:Zq1"Zq2@Zq3@charts.example.com/stable',
  'parse "https://reader:Zq1#Zq2@charts.example.com": invalid port ":Zq1" after host',
])('a password that makes no valid URL is hidden too: %s', (text) => {
  expect(hideUrlCredentials(text)).toMatch(/^(?!.*Zq).*charts\.example\.com/);
});

test('a port and a digest are no password', () => {
  const address = 'oci://registry.example.com:5000/shop@sha256:0a1b';
  expect(hideUrlCredentials(address)).toBe(address);
});
