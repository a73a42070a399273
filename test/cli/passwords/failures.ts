// Each way in which a chart can fail over the value of `db.KEY`, as the files of a chart.

/** A chart that takes any password, and keeps it in a Secret. */
export function workingChart(key, parent = 'db') {
  return {
    'Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
    'values.yaml': { [parent]: { [key]: 'unset' } },
    'templates/public.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: public }\ndata: { app.yaml: "a: b" }',
    'templates/secret.yaml': `apiVersion: v1
kind: Secret
metadata: { name: database }
immutable: true
data: { entry: {{ .Values.${parent}.${key} | toString | b64enc | quote }} }
`,
  };
}

const printing = (expression) => (key) => ({
  ...workingChart(key),
  'templates/settings.yaml': `apiVersion: v1
kind: Secret
metadata: { name: settings }
stringData:
  entry: {{ ${expression.replaceAll('VALUE', `.Values.db.${key}`)} }}
`,
});

const refusing = (schema) => (key) => ({
  ...workingChart(key),
  'values.schema.json': {
    $schema: 'http://json-schema.org/draft-07/schema#',
    properties: { db: { properties: { [key]: schema } } },
  },
});

export const FAILURES = {
  'a schema refuses it': refusing({ pattern: '^unset$', maximum: 5 }),
  'a format refuses it': refusing({ format: 'ipv4', multipleOf: 1e20 }),
  'a template prints it unquoted': printing('VALUE'),
  'the chart fails with it': printing('fail (printf "%v is weak, as is %q" VALUE (toString VALUE))'),
  'the chart fails with a changed copy': printing(
    'fail (print (upper (toString VALUE)) " " (b64enc (toString VALUE)))',
  ),
  'tpl reads it': printing('tpl (print VALUE "{{ .no.such }}") . | quote'),
  'a loop reads it': printing('range (toString VALUE) }}{{ end'),
  'a function refuses it': printing('mustToDate "2006" (toString VALUE)'),
  'its key moves': (key) => workingChart(key, 'store'),
  'it moves to a ConfigMap': (key) => {
    const chart = workingChart(key);
    return {
      ...chart,
      'templates/secret.yaml': chart['templates/secret.yaml'].replace('entry', 'renamed'),
      'templates/public.yaml': `apiVersion: v1
kind: ConfigMap
metadata: { name: public }
data:
  whole: {{ .Values.db.${key} | toString | toJson }}
  encoded: {{ .Values.db.${key} | toString | b64enc | quote }}
  app.yaml: {{ toYaml .Values.db | toJson }}
  app.json: {{ toJson .Values.db | toJson }}
  address: {{ printf "db://shop:%v@db/shop" .Values.db.${key} | toJson }}
  upper: {{ .Values.db.${key} | toString | upper | toJson }}
  query: {{ .Values.db.${key} | toString | urlquery | toJson }}
  header: {{ printf "Basic %s" (printf "me:%v" .Values.db.${key} | b64enc) | toJson }}
`,
    };
  },
};
