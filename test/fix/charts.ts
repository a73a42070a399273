import { temporaryChart } from '../support/files';

const config = (lines) => `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: {{ .Release.Name }} }\ndata:\n${lines}`;
const secret = (key) =>
  `apiVersion: v1\nkind: Secret\nmetadata: { name: {{ .Release.Name }} }\nstringData: { password: {{ .Values.${key} | quote }} }\n`;

/** Version 2 moves `greeting` below `server`, and `db.password` to `database.auth`. */
export const SHOP = {
  1: {
    'values.yaml': 'greeting: hello\ncolour: red\ndb:\n  password: none\n',
    'templates/config.yaml': config(
      '  greeting: {{ .Values.greeting | quote }}\n  colour: {{ .Values.colour | quote }}\n',
    ),
    'templates/secret.yaml': secret('db.password'),
  },
  2: {
    'values.yaml': 'server:\n  greeting: hello\ncolour: red\ndatabase:\n  auth: none\n',
    'templates/config.yaml': config(
      '  greeting: {{ .Values.server.greeting | quote }}\n  colour: {{ .Values.colour | quote }}\n',
    ),
    'templates/secret.yaml': secret('database.auth'),
  },
};

/** Version 3 has no colour, and refuses one. */
SHOP[3] = {
  ...SHOP[2],
  'values.yaml': 'server:\n  greeting: hello\ndatabase:\n  auth: none\n',
  'values.schema.json': { properties: { server: {}, database: {} }, additionalProperties: false },
  'templates/config.yaml': config('  greeting: {{ .Values.server.greeting | quote }}\n'),
};

export const shop = (major) => temporaryChart(SHOP[major], { version: `${major}.0.0` });
