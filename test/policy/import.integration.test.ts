import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseRegistry } from '../../src/deprecations/load';
import { cart, cartCrd, integer, object } from '../support/crds';
import { temporaryFolder } from '../support/files';
import { hermesCheck, reportOf } from '../support/programs';
import { section, tables } from './support';

const marked = (description) => object({ inner: integer({ description }) }, { description });
const PROJECT = {
  'config/crd/cart.yaml': cartCrd(
    object({
      size: integer(),
      limit: marked('DEPRECATED: use size.'),
      wrap: marked('Deprecated: ignored; removal in v3.0.0.'),
    }),
  ),
  'CHANGELOG.md': section('1.6.0', '2026-07-15') + section('1.4.0', '2026-01-15'),
  'docs/deprecations.md': tables({
    active: [
      [
        '`spec.limit` (`LimitSpec`: `inner`)',
        'API field',
        '[v1.4.0](https://example.invalid/v9.9)',
        '`spec.size`, see [this](a.md)',
        'v2.0.0 / 2026-07-15',
        'Warns',
      ],
      ['`delete` on `deployments.apps`', 'RBAC verb', 'v1.4.0', 'n/a: `patch` is enough', 'v2.0.0', ''],
      ['the old way', 'Habit', 'v1.4.0', '', '', ''],
    ],
    historical: [['`--elect`, `--vote`', 'CLI flag', 'v1.4.0', 'v1.6.0', 'a \\| b']],
  }),
};

test('reads both tables and the markers, and says which rows it could not', async () => {
  const { code, stdout, stderr } = await hermesCheck([
    'registry',
    'import',
    temporaryFolder(PROJECT),
    '--project',
    'shop',
  ]);
  const since = { deprecatedIn: '1.4.0', deprecatedOn: '2026-01-15', source: 'docs/deprecations.md' };
  const gone = { ...since, removedIn: '1.6.0', removedOn: '2026-07-15' };
  expect([code, stderr]).toEqual([0, expect.stringMatching(/^warning: docs\/deprecations.md:7: [^\n]+\n$/)]);
  expect(parseRegistry(stdout, 'out.yaml')).toEqual({
    registryVersion: 1,
    project: 'shop',
    recognise: { groups: ['shop.example.com'] },
    deprecations: [
      {
        surface: 'field',
        name: 'spec.limit',
        kinds: ['Cart'],
        ...since,
        replacement: 'spec.size',
        earliestRemoval: { version: '2.0.0', date: '2026-07-15' },
      },
      {
        surface: 'rbac-verb',
        name: 'delete',
        resources: ['deployments'],
        ...since,
        earliestRemoval: { version: '2.0.0' },
      },
      { surface: 'flag', name: '--elect', ...gone },
      { surface: 'flag', name: '--vote', ...gone },
      {
        surface: 'field',
        name: 'spec.wrap',
        kinds: ['Cart'],
        earliestRemoval: { version: '3.0.0' },
        advice: 'ignored; removal in v3.0.0.',
        source: 'config/crd/cart.yaml',
      },
    ],
  });
});

test('writes a file that scan can use, and replaces none unless forced', async () => {
  const cwd = temporaryFolder({ ...PROJECT, 'cart.yaml': cart({ limit: {} }), 'out.yaml': 'mine' });
  const write = (...more) =>
    hermesCheck(['registry', 'import', '--project', 'shop', '--write', 'out.yaml', ...more], { cwd });
  expect([(await write()).code, readFileSync(join(cwd, 'out.yaml'), 'utf8')]).toEqual([2, 'mine']);
  expect((await write('--force')).code).toBe(0);
  const { findings } = await reportOf(['scan', 'cart.yaml', '--registry', 'out.yaml'], { cwd });
  expect(findings).toMatchObject([{ effect: 'deprecated', path: 'spec.limit' }]);
});

test('a folder with nothing to import is an error', async () => {
  expect(await hermesCheck(['registry', 'import', temporaryFolder()])).toMatchObject({ code: 2, stdout: '' });
});
