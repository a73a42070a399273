import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changedFiles } from '../../src/fix/changed-files';
import { newFlags } from '../../src/fix/flags';
import { holdersOf } from '../../src/fix/holders';
import { revisionOfParameters } from '../../src/fix/parameters';
import { withPinAt } from '../../src/fix/pins';
import { planFix, sharesIn } from '../../src/fix/plan';
import { replacementsFor } from '../../src/fix/replacements';
import { filesOfRepo, namedFiles } from '../../src/fix/user-files';
import { secretsOf } from '../../src/model/known-secrets';
import { sourcesOf } from '../../src/model/values-edit';
import { resolveValues } from '../../src/sources/helm/user-values';
import { temporaryFolder } from '../support/files';
import { at, commentOut, convert, move, set } from './rewriting';

/** Plans some rewrites, each a list of edits, for `-f` files. */
async function planned(texts, rewrites, stored = undefined, known = []) {
  const folder = temporaryFolder({ ...texts });
  const files = Object.keys(texts).map((name) => ({ kind: 'file', path: join(folder, name) }));
  const inputs = [...(stored ? [{ kind: 'inline', values: stored }] : []), ...files];
  const carried = { rewrites: rewrites.map((edits) => ({ keys: edits.flatMap(sourcesOf), edits })), left: [] };
  const plan = planFix(await resolveValues(inputs), await holdersOf(inputs, namedFiles()), carried);
  return {
    texts: changedFiles(sharesIn(plan)).map(({ text }) => text),
    declined: plan.declined.flatMap(({ keys }) => keys.map((key) => key.join('.'))),
    flags: newFlags(plan.holders, sharesIn(plan), known),
  };
}

describe('several files', () => {
  test('a map that they share moves in each, and its switch goes to the strongest', async () => {
    const plan = await planned({ a: 'm:\n  k: 1\n', b: 'm:\n  l: 2\n', c: 'z: 1\n' }, [
      [move('m', 'o'), set('o.enabled', true)],
    ]);
    expect(plan.texts).toEqual(['o:\n  k: 1\n', 'o:\n  l: 2\n  enabled: true\n']);
  });

  test('parts in different files are not joined, and other rewrites go ahead', async () => {
    const join = convert(['repo', 'tag'], 'image', { kind: 'join', separators: [':'] });
    const plan = await planned({ a: 'repo: shop\nk: 1\n', b: 'tag: v1\n' }, [[join], [move('k', 'l')]]);
    expect(plan).toMatchObject({ texts: ['repo: shop\nl: 1\n'], declined: ['repo', 'tag'] });
  });

  test('a rewrite that another file would override is not made', async () => {
    const plan = await planned({ a: 'k: 1\n', b: 'l: 2\n' }, [[move('k', 'l')]]);
    expect(plan).toMatchObject({ texts: [], declined: ['k'] });
  });

  test.each([
    ['b.yaml', 'm:\n  k: ENC[AES256_GCM,data:x]\nsops:\n  mac: ENC[x]\n'],
    ['b.yaml.dec', 'm:\n  k: text\n'],
    ['b.yaml', Buffer.from('m:\n  k: \xe9\n', 'latin1')],
  ])('a key in %s, which cannot be written (%#), stays in all, and so does the map around it', async (name, text) => {
    const plan = await planned({ a: 'm:\n  k: 1\n', [name]: text }, [[move('m.k', 'l')], [move('m', 'o')]]);
    expect(plan).toMatchObject({ texts: [], declined: ['m.k', 'm'] });
  });
});

test('what lies outside is never opened', () => {
  const [root, outside] = [temporaryFolder(), temporaryFolder({ 'values.yaml': 'a: 1\n' })];
  symlinkSync(join(outside, 'values.yaml'), join(root, 'link.yaml'));
  const opened = [
    namedFiles()(join(root, 'link.yaml')),
    namedFiles()('-'),
    ...['link.yaml', join(outside, 'values.yaml')].map(filesOfRepo(root)),
  ];
  expect(opened.map(Object.keys)).toEqual([['why'], ['why'], ['why'], ['why']]);
});

test("a release's stored values become flags, with no secret", async () => {
  const stored = {
    old: { hosts: ['a'], 'a.b': 'x,y', token: 'abc' },
    env: [{ name: 'API_TOKEN', value: 'abc' }],
    same: 1,
  };
  const { flags } = await planned({}, [[move('old', 'next')], [move('env', 'extraEnv')]], stored);
  expect(flags.add).toEqual([
    '--reset-then-reuse-values',
    `--set-json 'next.hosts=["a"]'`,
    "--set-string 'next.a\\.b=x\\,y'",
    "--set-string 'next.token=<from old.token>'",
    "--set-json 'extraEnv=<from env>'",
    '--set old=null',
    '--set env=null',
  ]);
});

test('a flag leaves out what only its way into a Secret shows to be one', async () => {
  const seed = "it's,a long one";
  const { flags } = await planned({}, [[move('seed', 'next')]], { seed }, [secretsOf({ fromSecrets: [seed] })]);
  expect(flags.add).toContain("--set-string 'next=<from seed>'");
});

test("an Application's parameters are renamed, converted, split and added", () => {
  const list = [
    { name: 'old.a\\.b', value: 'x' },
    { name: 'off', value: 'true' },
    { name: 'image', value: 'shop:2' },
    { name: 'gone', value: '1' },
  ];
  const split = ['(.*):', ':(.*)'].map((pattern, index) =>
    convert('image', `image.p${index}`, { kind: 'part', pattern }),
  );
  const edits = [
    move('old', 'next'),
    convert('off', 'on', { kind: 'negation' }),
    ...split,
    commentOut('gone'),
    set('k', true),
  ];
  expect(revisionOfParameters(list, edits).wanted).toEqual([
    { name: 'next.a\\.b', value: 'x' },
    { name: 'on', value: 'false' },
    { name: 'image.p0', value: 'shop' },
    { name: 'image.p1', value: '2', forceString: true },
    { name: 'k', value: 'true' },
  ]);
});

describe('a pin', () => {
  const moved = (files, line) => {
    const location = { file: Object.keys(files)[0], line };
    const result = withPinAt([], { version: '1.0.0', location }, '2.0.0', filesOfRepo(temporaryFolder(files)));
    return result[0]?.text;
  };

  test('keeps its quotes and comment, and its neighbour its version', () => {
    const text = (version) => `a:\n  version: 1.0.0\nb:\n  version: '${version}' # pinned\n`;
    expect(moved({ 'a.yaml': text('1.0.0') }, 4)).toBe(text('2.0.0'));
  });

  test.each([
    [{ 'a.yaml': 'version: ${VERSION}\n' }],
    [{ 'a.yaml': 'tag: 1.0.0\ndigest: sha256:0\n' }],
    [{ 'Chart.yaml': 'version: 1.0.0\n', 'Chart.lock': '' }],
  ])('is not moved in %j', (files) => {
    expect(moved(files, 1)).toBeUndefined();
  });
});

describe("a finding's edits as replacements", () => {
  const replacementsIn = (text, line, edit) =>
    replacementsFor(
      { edits: [edit], location: { file: 'a.yaml', line } },
      filesOfRepo(temporaryFolder({ 'a.yaml': text })),
      [],
    );

  test('rename a key without quoting its value', () => {
    expect(replacementsIn('spec:\n  values:\n    password: hunter2 # old\n', 3, move('password', 'auth'))).toEqual([
      { start: { line: 3, column: 5 }, end: { line: 3, column: 13 }, text: 'auth' },
    ]);
  });

  test('move a value, unless it is a secret or has a comment', () => {
    const far = (line, key) =>
      replacementsIn(`${line}\nz: 1\nm:\n  k: 1\n`, 1, { op: 'move', from: at(key), to: at('m.l') });
    expect(far('size: 2Gi', 'size').map(({ text }) => text)).toEqual(['', '  l: 2Gi\n']);
    expect([far('password: abc', 'password'), far('size: 2Gi # abc', 'size')]).toEqual([undefined, undefined]);
  });
});
