import { describe, expect, test, vi } from 'vitest';
import { temporaryChart, temporaryFolder } from '../support/files';
import { HELM, hermesCheck } from '../support/programs';
import { SCALARS } from './scalars';

const FILE = `${SCALARS.map((scalar, index) => `scalar${index}: ${scalar}`).join('\n')}
on: a key that is a boolean
010: a key that is a number
twice: 1
twice: 2
tagged: [!custom text, !!str 12, !!int "12", !custom {a: 1}]
base: &base {a: 1, b: 1}
other: &other {b: 2, c: 2}
keyAfterMerge: {<<: *base, a: 9}
keyBeforeMerge: {a: 9, <<: *base}
mergedList: {<<: [*base, *other]}
mergedTwice: {<<: *base, <<: *other}
continued: "a
b"
closed: [
  a
]
---
# only a comment
---
base: {b: a second document}
`;

describe.each(['helm3', 'helm4'])('a values file reads as it does in %s', (engine) => {
  test.each([
    ['as it is', FILE],
    ['with a BOM and CRLF', `\ufeff${FILE.replaceAll('\n', '\r\n')}`],
  ])('%s', async (_, content) => {
    // The program asks for Helm's version once, so each Helm gets the modules afresh.
    vi.resetModules();
    process.env.HELM_BIN = HELM[engine];
    const { resolveValues } = await import('../../src/sources/helm/user-values');
    const file = { kind: 'file', path: `${temporaryFolder({ 'my values.txt': content })}/my values.txt` };
    // With a flag among the inputs, it is Helm that reads and merges them.
    const helms = await resolveValues([file, { kind: 'flag', flag: 'set', expression: 'flag=1' }]);
    expect(JSON.parse(JSON.stringify({ ...(await resolveValues([file])).merged, flag: 1 }))).toEqual(helms.merged);
  });
});

test('UTF-16 values, as PowerShell saves them, work on Helm 3 and are refused by name on Helm 4', async () => {
  const cwd = temporaryChart({ 'own.yaml': Buffer.from('\ufeffa: 1\r\n', 'utf16le') });
  const run = (engine) => hermesCheck(['diff', '.', '.', '-f', 'own.yaml'], { cwd, env: { HELM_BIN: HELM[engine] } });
  expect((await run('helm3')).code).toBe(0);
  expect(await run('helm4')).toMatchObject({ code: 2, stderr: expect.stringMatching(/parse own\.yaml: .*UTF-16/) });
});
