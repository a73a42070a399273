import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isMarked } from '../../src/policy/announcements';
import { parseChangelog } from '../../src/policy/read/changelog';
import { succeed } from '../support/programs';
import { policyIn, policyOfFolders, repositoryOf, tables } from './support';
import { SURFACES } from './surfaces';

function repositoryWith(before, after) {
  return repositoryOf(
    { version: '1.0.0', date: '2026-01-01', files: before },
    { version: '1.0.1', date: '2026-02-01', files: after },
  );
}

test('a file that says nothing about the release need not be in the clone', async () => {
  const video = { 'docs/tour.mp4': 'large' };
  const cwd = await repositoryWith({ ...SURFACES.flag.inUse, ...video }, { ...SURFACES.flag.removed, ...video });
  const id = String(await succeed('git', ['rev-parse', 'HEAD:docs/tour.mp4'], { cwd })).trim();
  rmSync(join(cwd, '.git/objects', id.slice(0, 2), id.slice(2)));
  expect((await policyIn(cwd, 'v1.0.0', 'v1.0.1')).rules).toEqual(['policy-removal-wrong-release']);
});

test("files that only the project's own policy names are read", async () => {
  const policy = { surfaces: { field: { removal: 'major' } }, files: { schemas: ['spec/*.json'] } };
  const release = (properties) => ({
    'hermes-check-registry.yaml': { registryVersion: 1, project: 'shop', policy },
    'spec/cart.json': JSON.stringify({ type: 'object', properties, additionalProperties: false }),
  });
  const cwd = await repositoryWith(release({ size: { type: 'integer' } }), release({}));
  expect((await policyIn(cwd, 'v1.0.0', 'v1.0.1')).rules).toEqual(['policy-removal-wrong-release']);
});

test("neither a version in a subheading nor a comment in a code block ends a changelog's section", () => {
  const text = '## 1.4.0\n### Deprecated (gone in 2.0.0)\n- `a`\n```sh\n# before 1.3.0\n```\n- `b`\n';
  expect(parseChangelog({ file: 'CHANGELOG.md', text })).toMatchObject([
    { version: '1.4.0', deprecated: ['`a`', '`b`'] },
  ]);
});

test.each([
  ['DEPRECATED: use shop_sales_total with the till label.', true, false],
  ['Sales by the label till. Deprecated.', true, false],
  ['Sales. The label till is deprecated; use the label shop.', false, true],
])('the help %j marks the metric or its label', (description, metric, label) => {
  expect(isMarked({ type: 'metric', name: 'shop_sales', description })).toBe(metric);
  expect(isMarked({ type: 'metric-label', name: 'till', description })).toBe(label);
});

test('a comment in a template is no warning on use', async () => {
  const { name, type, inUse, deprecated } = SURFACES['values-key'];
  const next = {
    ...deprecated,
    'charts/shop/templates/NOTES.txt': '',
    'charts/shop/templates/note.yaml': '# metricsPort is deprecated.\n',
    'docs/deprecations.md': tables({ active: [[name, type, 'v0.1.0', 'n/a', 'n/a', 'Warns']] }),
  };
  const { findings } = await policyOfFolders(inUse, next, { project: 'hermes', version: '0.1.0' });
  expect(findings[0].message).toContain('warning');
});

test.each(['\r\n', '\r'])('a changelog may end its lines with %j', (lineEnd) => {
  const text = ['## 1.4.0', '### Removed', '- `a`'].join(lineEnd);
  expect(parseChangelog({ file: 'CHANGELOG.md', text })).toMatchObject([{ version: '1.4.0', removed: ['`a`'] }]);
});
