// The built-in Hermes policy, on real git repositories and folders of a made-up operator.
import { describe, expect, test } from 'vitest';
import { addMonths } from '../../src/policy/calendar';
import { integer, object } from '../support/crds';
import { temporaryFolder } from '../support/files';
import { hermesCheck, reportOf } from '../support/programs';
import { policyIn, policyOfFolders, repositoryOf, section, tables } from './support';
import { FIELD_SOURCE, SURFACES, crd } from './surfaces';

const HERMES = { project: 'hermes' };
const ALLOWED = ['policy-removal-allowed'];
const TABLES = 'docs/deprecations.md';

/** 1.3.0 has the surface, 1.4.0 deprecates it on 15 January, and `version` removes it. */
function lifeOf(
  { name, type, replacement = 'n/a', inUse, deprecated, removed },
  version = '2.0.0',
  date = '2026-07-15',
) {
  const first = section('1.3.0', '2025-12-01');
  const notice = section('1.4.0', '2026-01-15', 'Deprecated', `${name}: replaced by ${replacement}.`) + first;
  const removal = section(version, date, 'Removed', `${name}, deprecated in v1.4.0.`) + notice;
  return [
    { version: '1.3.0', date: '2025-12-01', files: { ...inUse, 'CHANGELOG.md': first, [TABLES]: tables() } },
    {
      version: '1.4.0',
      date: '2026-01-15',
      files: {
        ...deprecated,
        'CHANGELOG.md': notice,
        [TABLES]: tables({ active: [[name, type, 'v1.4.0', replacement, 'n/a', 'Warns']] }),
      },
    },
    {
      version,
      date,
      subject: 'feat(api)!: remove it',
      files: {
        ...removed,
        'CHANGELOG.md': removal,
        [TABLES]: tables({ historical: [[name, type, 'v1.4.0', version, '']] }),
      },
    },
  ];
}

const withFiles = (release, files) => ({ ...release, files: { ...release.files, ...files } });

async function lastStep(...releases) {
  const [old, next] = releases.slice(-2).map(({ version }) => `v${version}`);
  return policyIn(await repositoryOf(...releases), old, next, HERMES);
}

describe('the lead time', () => {
  test.each([
    ['metric', '1.6.0', '2026-05-15', ['policy-removal-too-early'], 'sooner than 6 months'],
    ['metric', '1.6.0', '2026-07-14', ['policy-removal-too-early'], '(2026-07-15)'],
    ['metric', '1.5.0', '2026-12-15', ['policy-removal-too-early'], 'sooner than 2 minor releases'],
    ['metric', '1.6.0', '2026-07-15', ALLOWED, 'deprecation in 1.4.0'],
    ['field', '1.6.0', '2026-07-15', ['policy-removal-wrong-release'], 'a major release'],
    ['rbac-verb', '1.6.0', '2026-07-15', ['policy-removal-wrong-release'], 'a major release'],
    ['field', '2.0.0', '2026-02-01', ['policy-major-before-lead-time'], 'sooner than 6 months'],
  ])('a %s that goes in %s on %s', async (type, version, date, rules, words) => {
    const outcome = await lastStep(...lifeOf(SURFACES[type], version, date));
    expect(outcome.rules).toEqual(rules);
    expect(outcome.findings[0].message).toContain(words);
    expect(outcome.findings[0].severity === 'error').toBe(/too-early|wrong-release/.test(rules[0]));
  });

  test("it counts from the tag's date, whatever the changelog says", async () => {
    const [first, notice, removal] = lifeOf(SURFACES.flag, '1.6.0');
    const between = { ...notice, version: '1.5.0', date: '2026-03-01' };
    expect((await lastStep(first, notice, between, removal)).rules).toEqual(ALLOWED);
    expect((await lastStep(first, { ...notice, date: '2026-02-01' }, between, removal)).rules).toEqual([
      'policy-removal-too-early',
    ]);
  });

  test('before 1.0 a minor stands in for the major, and both gates hold', async () => {
    const beforeOne = (releases) =>
      JSON.parse(JSON.stringify(releases).replace(/\b1\.([346])\.0|(?<=v)1\.([346])\.0/g, '0.$1$2.0'));
    expect((await lastStep(...beforeOne(lifeOf(SURFACES.field, '1.6.0')))).rules).toEqual(ALLOWED);
    expect((await lastStep(...beforeOne(lifeOf(SURFACES.field, '1.6.0', '2026-05-15')))).rules).toEqual([
      'policy-removal-too-early',
    ]);
  });

  test('folders take their dates from the changelog, and say when there is none', async () => {
    const [, notice, removal] = lifeOf(SURFACES.condition, '1.6.0', '2026-05-15');
    expect((await policyOfFolders(notice.files, removal.files, HERMES)).rules).toEqual(['policy-removal-too-early']);
    const undated = ({ files }) => ({ ...files, 'CHANGELOG.md': files['CHANGELOG.md'].replace('(2026-01-15)', '') });
    expect((await policyOfFolders(undated(notice), undated(removal), HERMES)).notChecked).toContainEqual(
      expect.objectContaining({ what: expect.stringContaining('Stocked'), limit: undefined }),
    );
  });

  test('months are calendar months', () => {
    expect(['2026-08-31', '2026-07-28'].map((date) => addMonths(date, 6))).toEqual(['2027-02-28', '2027-01-28']);
  });
});

test.each(Object.entries(SURFACES))(
  'a %s is deprecated, then removed, and may not skip the first',
  async (type, surface) => {
    const [first, notice, removal] = lifeOf(surface);
    const repo = await repositoryOf(first, notice, { ...notice, version: '1.5.0', date: '2026-03-01' }, removal);
    expect(await policyIn(repo, 'v1.3.0', 'v1.4.0', HERMES)).toMatchObject({
      rules: [],
      notChecked: [],
      requiredBump: 'minor',
    });
    expect(await policyIn(repo, 'v1.5.0', 'v2.0.0', HERMES)).toMatchObject({
      rules: ALLOWED,
      requiredBump: ['api', 'field', 'rbac-verb'].includes(type) ? 'major' : 'minor',
    });
    const abrupt = await policyOfFolders(first.files, surface.removed, { ...HERMES, version: '2.0.0' });
    expect(abrupt.findings).toMatchObject([
      { rule: 'policy-removal-undeprecated', severity: 'error', path: expect.stringMatching(`^${type}:`) },
    ]);
  },
);

describe('the steps', () => {
  const [first, notice, removal] = lifeOf(SURFACES.field);

  test.each([
    ['// Deprecated: comment', { 'internal/main.go': FIELD_SOURCE.replace('2026-07-15', 'summer') }],
    ['starts with DEPRECATED:', crd({ limit: integer({ description: 'The limit.\nDeprecated: use spec.size.' }) })],
    ['warning on use', { 'internal/main.go': FIELD_SOURCE.replace('spec.limit is', 'spec.limits is') }],
    ['### Deprecated', { 'CHANGELOG.md': section('1.4.0', '2026-01-15', 'Changed', '`spec.limit` is deprecated.') }],
    ['row in the table', { [TABLES]: tables() }],
  ])('a field whose deprecation lacks the %s', async (words, files) => {
    const { findings } = await policyOfFolders(first.files, { ...notice.files, ...files }, HERMES);
    expect(findings).toMatchObject([
      { rule: 'policy-deprecation-incomplete', message: expect.stringContaining(words) },
    ]);
    expect(findings[0].message).not.toContain(' and an');
  });

  test.each(['values-key', 'metric', 'flag'])('a %s needs its warning', async (type) => {
    const [before, after] = lifeOf(SURFACES[type]);
    const silent = JSON.parse(JSON.stringify(SURFACES[type].deprecated).replace(/deprecated/gi, 'old'));
    expect((await policyOfFolders(before.files, { ...after.files, ...silent }, HERMES)).rules).toEqual([
      'policy-deprecation-incomplete',
    ]);
  });

  test('a removal cannot rest on an entry that was added to the changelog afterwards', async () => {
    const incomplete = withFiles(notice, { 'CHANGELOG.md': section('1.4.0', '2026-01-15') });
    const { findings } = await lastStep(
      first,
      incomplete,
      { ...notice, version: '1.5.0', date: '2026-03-01' },
      removal,
    );
    expect(findings).toMatchObject([
      { rule: 'policy-removal-undeprecated', message: expect.stringContaining('does not count') },
    ]);
  });

  test('a deprecation between two distant releases is judged in its own', async () => {
    const repo = await repositoryOf(first, notice, { ...notice, version: '1.5.0', date: '2026-03-01' }, removal);
    expect((await policyIn(repo, 'v1.3.0', 'v1.5.0', HERMES)).rules).toEqual([]);
    expect((await policyIn(repo, 'v1.3.0', 'v2.0.0', HERMES)).rules).not.toContain('policy-removal-undeprecated');
  });

  test('with no source files, the steps in them are not checked', async () => {
    const withoutCode = ({ files }) =>
      Object.fromEntries(Object.entries(files).filter(([name]) => !name.endsWith('.go')));
    const { rules, notChecked } = await policyOfFolders(withoutCode(first), withoutCode(notice), HERMES);
    expect([rules, notChecked.length]).toEqual([[], 2]);
  });

  test.each([
    ['v2.0.0 / 2026-07-15', []],
    ['v2.0.0 / 2026-07-01', ['policy-removal-promised-early']],
    ['v1.7.0 / 2026-07-15', ['policy-removal-promised-early']],
  ])('the announced removal %s', async (earliest, rules) => {
    const active = [['`spec.limit` (`Limit`)', 'API field', 'v1.4.0', 'n/a, see [`spec.other`](a.md)', earliest, '']];
    expect(
      (await policyOfFolders(first.files, { ...notice.files, [TABLES]: tables({ active }) }, HERMES)).rules,
    ).toEqual(rules);
  });

  test('a row for something that is not there', async () => {
    const active = [['`spec.limti`', 'API field', 'v1.4.0', '', '', '']];
    expect(
      (await policyOfFolders(first.files, { ...first.files, [TABLES]: tables({ active }) }, HERMES)).rules,
    ).toEqual(['policy-row-unmatched']);
  });

  test('a BOM and CRLF change nothing', async () => {
    const saved = Object.entries(notice.files).map(([name, text]) => [
      name,
      typeof text === 'string' ? `\uFEFF${text.replaceAll('\n', '\r\n')}` : text,
    ]);
    expect(await policyOfFolders(first.files, Object.fromEntries(saved), HERMES)).toMatchObject({
      rules: [],
      requiredBump: 'minor',
    });
  });
});

describe('a removal', () => {
  const [first, notice, removal] = lifeOf(SURFACES.flag, '1.6.0');

  test.each([
    ['still in the active table', withFiles(removal, { [TABLES]: notice.files[TABLES] })],
    ['no entry for it under ### Removed', withFiles(removal, { 'CHANGELOG.md': section('1.6.0', '2026-07-15') })],
    [
      'does not point back to 1.4.0',
      withFiles(removal, { 'CHANGELOG.md': section('1.6.0', '2026-07-15', 'Removed', '`--elect`') }),
    ],
    ['no commit starts with feat!:', { ...removal, subject: 'feat: remove it' }],
  ])('is unrecorded: %s', async (words, release) => {
    expect((await lastStep(first, notice, release)).findings[0]).toMatchObject({
      rule: 'policy-removal-unrecorded',
      message: expect.stringContaining(words),
    });
  });

  test('of an old name needs a release that had both', async () => {
    const alone = withFiles(notice, {
      'internal/main.go': notice.files['internal/main.go'].replace('"leader-elect"', '"other"'),
    });
    expect((await lastStep(first, alone, removal)).rules).toContain('policy-rename-without-overlap');
  });

  test('of a field inside a deprecated one rests on that deprecation', async () => {
    const limit = (properties) => crd({ limit: object(properties, { description: 'DEPRECATED: use spec.size.' }) });
    const [, deprecated] = lifeOf({
      ...SURFACES.field,
      deprecated: { ...SURFACES.field.deprecated, ...limit({ max: integer() }) },
    });
    const changelog =
      section('2.0.0', '2027-01-01', 'Removed', '`spec.limit.max` (1.4.0)') + deprecated.files['CHANGELOG.md'];
    const { rules } = await policyOfFolders(
      deprecated.files,
      { ...deprecated.files, ...limit({}), 'CHANGELOG.md': changelog },
      HERMES,
    );
    expect(rules).not.toContain('policy-removal-undeprecated');
  });

  test('of a values key that no template read only warns, and one from a free-form map is none', async () => {
    const { inUse } = SURFACES['values-key'];
    const values = (more) => ({
      ...inUse,
      'charts/shop/values.yaml': { metricsPort: { a: 1, ...more.inside }, ...more.beside },
    });
    expect(
      (await policyOfFolders(values({ beside: { image: { tag: 1 } } }), values({}), HERMES)).findings,
    ).toMatchObject([{ rule: 'policy-unread-key-removed', effect: 'breaking', severity: 'warning' }]);
    expect((await policyOfFolders(values({ inside: { b: 1 } }), values({}), HERMES)).rules).toEqual([]);
  });

  test('is not a name that only moved, or a warning with other punctuation', async () => {
    const old = { 'a.go': 'cond.Reason = "SoldOut"\nwarns = append(warns, "it is full - empty it")' };
    expect(
      (await policyOfFolders(old, { 'b.go': 'fail("SoldOut")\nwarns = append(warns, "it is full: empty it")' }, HERMES))
        .rules,
    ).toEqual([]);
  });
});

describe('changes reserved for a major', () => {
  const finalizer = (name) => ({ 'main.go': `const cartFinalizer = "hermes.agent/${name}"` });
  const valued = (metricsPort) => ({ ...SURFACES['values-key'].inUse, 'charts/shop/values.yaml': { metricsPort } });

  test.each([
    ['a default', crd({ size: integer({ default: 1 }) }), crd({ size: integer({ default: 2 }) })],
    ['a required field', crd({}), crd({ till: integer() }, { required: ['till'] })],
    ['a type', crd({}), crd({ size: { type: 'string' } })],
    ['a bound', crd({}), crd({ size: integer({ maximum: 1 }) })],
    ['a short name', crd({}, {}, { names: { shortNames: ['ct'] } }), crd({})],
    ['a finalizer', finalizer('a'), finalizer('b')],
    ["a value's type", valued({}), valued([])],
  ])('%s', async (_, old, next) => {
    const released = { ...old, 'CHANGELOG.md': section('1.0.0', '2026-01-01') };
    const as = (version) => policyOfFolders(released, next, { ...HERMES, version });
    expect(await as('1.1.0')).toMatchObject({ rules: ['policy-breaking-change'], requiredBump: 'major' });
    expect((await as('2.0.0')).rules).toEqual(['policy-break-allowed']);
  });

  test('an addition needs a minor, and no change needs nothing', async () => {
    const parent = object({ a: integer() }, { required: ['a'] });
    expect(await policyOfFolders(crd({}), crd({ parent }))).toMatchObject({
      rules: [],
      requiredBump: 'minor',
      targets: [{ name: 'hermes' }],
    });
    expect(await policyOfFolders(crd({}), crd({}))).toMatchObject({ rules: [], requiredBump: 'none' });
  });
});

describe('the command', () => {
  const sized = (size) => crd({ size: integer({ default: size }) });

  test('takes unreleased work for a patch, until it is told the version', async () => {
    const cwd = await repositoryOf(
      { version: '0.1.0', date: '2026-01-01', files: sized(1) },
      { date: '2026-01-02', files: sized(2) },
    );
    expect(await reportOf(['policy', 'v0.1.0', 'HEAD'], { cwd })).toMatchObject({
      code: 1,
      requiredBump: 'minor',
      targets: [{ to: '0.1.1' }],
    });
    expect(await reportOf(['policy', 'v0.1.0', '.', '--release-version', '0.2.0'], { cwd })).toMatchObject({ code: 0 });
    expect(await hermesCheck(['policy', 'v0.1.0', 'v9'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no revision v9'),
    });
  });

  test('follows the config to files that convention passes over, and refuses a path that matches nothing', async () => {
    const moved = (size) => ({ 'examples/cart.yaml': sized(size)['config/crd/cart.yaml'] });
    const folders = [1, 2].map((size) => temporaryFolder(moved(size)));
    const run = (policy) =>
      hermesCheck(['policy', ...folders], { cwd: temporaryFolder({ '.hermes-check.yaml': { version: 1, policy } }) });
    expect(await run({})).toMatchObject({ code: 2, stderr: expect.stringContaining('found no chart') });
    expect(await run({ crds: ['examples'] })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('policy-breaking-change'),
    });
    expect(await run({ crds: ['exampels'] })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('policy.crds'),
    });
  });

  test('a chart that does not render keeps it from passing, and one that lacks a dependency does not', async () => {
    const { inUse } = SURFACES['rbac-verb'];
    const broken = { ...inUse, 'charts/shop/templates/a.yaml': '{{ fail "no" }}' };
    const { rules, notChecked } = await policyOfFolders(inUse, broken, HERMES);
    expect([rules, notChecked.map(({ limit }) => limit)]).toEqual([[], [undefined]]);
    const metadata = { ...inUse['charts/shop/Chart.yaml'], dependencies: [{ name: 'redis', version: '1.0.0' }] };
    expect((await policyOfFolders(inUse, { ...inUse, 'charts/shop/Chart.yaml': metadata }, HERMES)).notChecked).toEqual(
      [],
    );
  });

  test('refuses releases in the wrong order', async () => {
    const [first, notice] = lifeOf(SURFACES.flag);
    await expect(policyOfFolders(notice.files, first.files, HERMES)).rejects.toThrow('older than the old side');
  });
});
