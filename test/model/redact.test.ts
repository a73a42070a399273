import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { secretsOf } from '../../src/model/known-secrets';
import { redact } from '../../src/model/redact';
import { redactText } from '../../src/model/redact-text';
import { deployment } from '../support/objects';
import { resourcesOf } from '../support/upgrade';

const secret = (stringData) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'database' }, stringData });
const known = ({ values = {}, objects = [], fromSecrets = [] }, target?) => [
  secretsOf({ values: [values], resources: resourcesOf(objects), fromSecrets }, target),
];

test('a field that is new to the report is cleaned like any other', () => {
  const secrets = known({ values: { db: { password: 'hunter-2!' } }, objects: secret({ seed: 'x9$Lq-77' }) });
  const results = {
    targets: [{ name: 'shop', notes: [{ text: 'was hunter-2!' }] }],
    findings: [{ target: 'shop', edits: [{ path: ['db', 'password'], from: 'x9$Lq-77', to: btoa('x9$Lq-77') }] }],
    summary: 'hunter-2!',
    secrets,
  };
  expect(redact(results)).toEqual({
    targets: [{ name: 'shop', notes: [{ text: 'was [redacted]' }] }],
    findings: [{ target: 'shop', edits: [{ path: ['db', 'password'], from: '[redacted]', to: '[redacted]' }] }],
    summary: '[redacted]',
  });
});

test("a label of an operator for secrets, and a placeholder in a chart's file, are no secrets", () => {
  const map = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'rules', labels: { 'external-secrets.io/component': 'webhook' } },
    data: { output: 'read secret=%event.name', nginx: 'proxy_pass http://app_1:80;' },
  };
  const targets = [{ name: 'shop', changes: [{ after: map }] }];
  expect(redact({ targets, secrets: known({ objects: map }) })).toEqual({ targets });
});

test.each([
  '<password>x9Lq77ab</password>',
  'port 6379\nrequirepass x9Lq77ab',
  'password: |\n  x9Lq77ab',
  'Authorization: Bearer x9Lq77ab',
  'url: https://hooks.example.com/services/x9Lq77ab',
])("a password that is written in a ConfigMap's file is hidden: %j", (text) => {
  const map = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { text } };
  expect(redactText(text, known({ objects: map }))).not.toContain('x9Lq77ab');
});

test('the values in a HelmRelease count as values where it is only an object', () => {
  const release = {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'shop' },
    spec: { values: { licence: 'x9$Lq-77', host: 'shop.example.com' } },
  };
  expect(redactText('x9$Lq-77 shop.example.com', known({ objects: release }))).toBe('[redacted] shop.example.com');
  const app = { ...release, kind: 'Application', spec: { source: { helm: { values: 'a:\n  licence: x9Lq-77' } } } };
  expect(redactText('x9Lq-77', known({ objects: app }))).toBe('[redacted]');
});

test.each([
  ['upper', 'ZQ7X&KP9 W!É'],
  ['urlquery', 'Zq7x%26Kp9+w%21%C3%A9'],
  ['b64enc, behind a user', Buffer.from('me:Zq7x&Kp9 w!é').toString('base64')],
  ['sha256sum', createHash('sha256').update('Zq7x&Kp9 w!é').digest('hex')],
])('a password is hidden after %s', (_, copy) => {
  expect(redactText(`it is ${copy}.`, known({ values: { password: 'Zq7x&Kp9 w!é' } }))).toBe('it is [redacted].');
});

test('a part of a manifest is hidden by its place, however short it is', () => {
  const changes = [
    {
      resource: { apiVersion: 'v1', kind: 'Secret', name: 'a' },
      fields: [{ path: 'data.pin', before: 7, after: 'ab' }],
    },
    { resource: { apiVersion: 'v1', kind: 'Secret', name: 'b' }, fields: [{ path: 'type', after: 'Opaque' }] },
    { after: secret({ pin: 'ab' }) },
    { path: 'spec.env[0]', after: { name: 'DB_PASSWORD', value: 'ab' } },
  ];
  const [target] = redact({ targets: [{ name: 'shop', changes }], secrets: [] }).targets;
  expect(JSON.stringify(target)).not.toMatch(/"ab"|:7/);
  expect(JSON.stringify(target)).toMatch(/Opaque.*database.*pin.*DB_PASSWORD/);
});

test.each([
  ['host', 'shop.example.com'],
  ['anything', '*.apps.example.co.uk'],
  ['size', '500Gi'],
  ['tag', 'sha-4f2a9c1'],
  ['tag', '16.4-alpine3.20'],
  ['repository', 'registry.example.com/team/shop'],
  ['storageClass', 'fast-ssd-2'],
  ['url', 'https://shop.example.com/api/v1'],
  ['cidr', '10.0.0.0/8'],
  ['runAsUser', 1000660000],
  ['existingSecret', 'database'],
  ['existingSecret', 'pg-credentials'],
  ['tokenTTL', 3600],
  ['schedule', '*/5 3 * * 1-5'],
  ['zone', 'America/New_York'],
  ['location', 'ap-southeast-2'],
  ['bucket', 'acme-logs-2024'],
])('an ordinary value stays readable: %s: %s', (key, value) => {
  const findings = [{ message: `it is ${value}`, change: { after: value } }];
  expect(redact({ findings, secrets: known({ values: { [key]: value } }) })).toEqual({ findings });
});

test.each([
  ['under a telling key', { values: { password: 'swordfish' } }, 'swordfish'],
  ['of digits', { values: { apiToken: 48291736 } }, '48291736'],
  ['that looks like nothing ordinary', { values: { note: 'Tr0ub4dor&3' } }, 'Tr0ub4dor&3'],
  [
    'in the path of a webhook',
    { values: { url: 'https://hooks.example.com/T04/Zx81kQ' } },
    'https://hooks.example.com/T04/Zx81kQ',
  ],
  ['from a Secret', { fromSecrets: ['home.example.com'] }, 'home.example.com'],
  [
    'in a variable',
    { objects: deployment({ container: { env: [{ name: 'DB_PASSWORD', value: 'swordfish' }] } }) },
    'swordfish',
  ],
  [
    'that looks like a flag',
    { objects: deployment({ container: { env: [{ name: 'A', value: '-xK29dj' }] } }) },
    '-xK29dj',
  ],
  ['after a flag', { objects: deployment({ container: { args: ['--token', 'swordfish'] } }) }, 'swordfish'],
  ['in a flag', { objects: deployment({ container: { args: ['--token=s3cr3t-1'] } }) }, 's3cr3t-1'],
  ['in a file in a Secret', { objects: secret({ 'app.ini': 'debug = on\npassword = "a b-9 c"\n' }) }, 'a b-9 c'],
])('a value %s is hidden', (_, sources, value) => {
  expect(redactText(`refused ${value} today`, known(sources))).toBe('refused [redacted] today');
});

test('a secret that is part of a name shows in that name alone', () => {
  const secrets = known({ objects: secret({ password: 'base' }) });
  expect(redactText('Secret database holds base', secrets)).toBe('Secret database holds [redacted]');
});

test('a word in a Secret garbles no sentence, command or rule id', () => {
  const secrets = known({
    objects: secret({ type: 'helm', role: 'server', level: 'error', app: 'a: 1\nenabled: true' }),
  });
  const fix = 'Ask the server first:\nhelm show crds CHART | kubectl apply --server-side -f -\nenabled: true';
  const [finding] = redact({ findings: [{ severity: 'error', message: 'it is "server"', fix }], secrets }).findings;
  expect(finding).toEqual({ severity: 'error', message: 'it is "[redacted]"', fix });
});

test('a fix that holds a secret points to the file instead', () => {
  const findings = [{ fix: 'Set:\nnote: hunter-2!', location: { file: 'values.yaml', line: 3 } }];
  const [{ fix }] = redact({ findings, secrets: known({ fromSecrets: ['hunter-2!'] }) }).findings;
  expect(fix).toContain('values.yaml:3');
  expect(fix).not.toMatch(/hunter|redacted/);
});

test("one target's secrets are hidden in its own results, and in those of no known target", () => {
  const secrets = [...known({ fromSecrets: ['a.example.com'] }, 'a'), ...known({}, 'b')];
  const findings = ['a', 'b', 'renamed', undefined].map((target) => ({ target, message: 'a.example.com' }));
  const messages = redact({ findings, secrets }).findings.map(({ message }) => message);
  expect(messages).toEqual(['[redacted]', 'a.example.com', '[redacted]', '[redacted]']);
});

test.each([
  ['a float', 48291736, '4.8291736e+07'],
  ["Go's JSON", 'a<b&c-9', 'a\\u003cb\\u0026c-9'],
  ['a block', 'xK29dj\nq7Lm2p\n', 'xK29dj\n    q7Lm2p'],
  ['a folded line', "it's-4 xK29dj", "it''s-4\n    xK29dj"],
])('a password is hidden as a template prints it: in %s', (_, password, printed) => {
  expect(redactText(printed, known({ values: { password } }))).toMatch(/^(?:\[redacted\]\s*)+$/);
});

test("of a chart's defaults, only those under a telling key are hidden", () => {
  const defaults = [{ password: 'xK29dj-1', token: 'changeme', flags: '-Xmx512m' }];
  expect(redactText('xK29dj-1 changeme -Xmx512m', [secretsOf({ defaults })])).toBe('[redacted] changeme -Xmx512m');
});

test("a target's name stays readable, though a value that could be a secret is a part of it", () => {
  const notChecked = [{ target: 'media/player-2', what: 'media/player-2', why: 'it refuses player-2' }];
  const secrets = known({ values: { folder: 'player-2' } });
  expect(redact({ notChecked, secrets }).notChecked).toEqual([{ ...notChecked[0], why: 'it refuses [redacted]' }]);
});
