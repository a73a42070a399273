// What a chart makes of a password stays out of the changes, whichever side made it and wherever that side is stored.
import { createHash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startCluster } from '../support/cluster';
import { temporaryChart } from '../support/files';
import { HELM, reportOf, succeed } from '../support/programs';

const PASSWORD = 'Zq7x&Kp9wLm3vT';
const TEMPLATE = `{{ $password := .Values.db.password }}
apiVersion: v1
kind: ConfigMap
metadata: { name: settings }
data:
  twice: {{ $password | b64enc | b64enc }}
  escaped: {{ $password | replace "&" "&amp;" | quote }}
  short: {{ trunc 10 $password | quote }}
  salted: {{ print "salt" $password | sha256sum | quote }}
  users: {{ htpasswd "shop" $password | quote }}
  app.ini: |
    host={{ .Values.db.host }}
    login={{ print "shop:" $password | b32enc }}
    port=5432
`;
const SALTED = createHash('sha256').update(`salt${PASSWORD}`).digest('hex');
const FLAGS = ['--set-literal', `db.password=${PASSWORD}`, '--set', 'db.host=db.example.com'];

const [printing, silent] = [
  temporaryChart({ 'templates/main.yaml': TEMPLATE }),
  temporaryChart({ 'templates/main.yaml': '' }, { version: '2.0.0' }),
];

function expectHidden({ targets: [{ changes }] }) {
  const { data } = changes[0].after ?? changes[0].before;
  expect(JSON.stringify(changes)).not.toContain(SALTED.slice(8, 24));
  expect(data).toEqual({
    twice: '[redacted]',
    escaped: '[redacted]',
    short: '[redacted]',
    salted: '[redacted]',
    users: 'shop:[redacted]',
    'app.ini': 'host=db.example.com\nlogin=[redacted]\nport=5432\n',
  });
}

let cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster?.stop());

test.each(['helm3', 'helm4'])('in diff, upgrade and rollback, on %s', async (engine) => {
  const env = { ...cluster.env, HELM_BIN: HELM[engine] };
  const check = (...args) => reportOf([...args, '--show-diff', '-n', engine], { env });
  const helm = (...args) => succeed(HELM[engine], [...args, '-n', engine], { env });

  expectHidden(await check('diff', silent, printing, ...FLAGS));
  await helm('install', 'shop', printing, '--create-namespace', ...FLAGS);
  expectHidden(await check('upgrade', 'shop', silent, '--reset-values'));
  await helm('upgrade', 'shop', silent, '--reset-values');
  expectHidden(await check('rollback', 'shop'));
});
