// `policy TAG .`, as a maintainer runs it before a release.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { below, shopChart } from '../gates/shop';
import { writeFiles } from '../support/files';
import { policyIn, repositoryOf, section } from './support';

const CHANGELOG = ['0.1.2', '0.1.1', '0.1.0', '1.0.0'].map((version) => section(version, '2026-01-01')).join('');
const project = (values = {}, changelog = CHANGELOG) => ({
  ...below('charts/shop', shopChart({ version: '0.1.2', ...values })),
  'charts/shop/templates/settings.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: settings }\ndata: { secure: "{{ .Values.secure }}" }',
  'CHANGELOG.md': changelog,
  'docs/index.md': 'Shop',
});

async function policyOf(before, after, options = {}, folder = '.') {
  const cwd = await repositoryOf({ version: '0.1.2', date: '2026-01-01', files: before });
  writeFiles(cwd, after);
  return policyIn(join(cwd, folder), 'v0.1.2', '.', options);
}

test('a changed default of a values key needs a breaking release, whatever stray heading the changelog has', async () => {
  expect(await policyOf(project({ secure: true }), project({ secure: false, tag: 'two' }))).toMatchObject({
    targets: [{ to: '0.1.3' }],
    findings: [{ rule: 'policy-breaking-change', path: 'values-key:shop:secure' }],
    requiredBump: 'minor',
  });
});

test('a version that the changelog has gained counts, and that of a chart in a series of its own does not', async () => {
  const raised = project({}, section('0.2.0', '2026-02-01') + CHANGELOG);
  expect((await policyOf(project(), raised)).targets[0].to).toBe('0.2.0');
  expect((await policyOf(project({ version: '3.0.0' }), project({ version: '3.0.1' }))).targets[0].to).toBe('0.1.3');
});

test.each([
  ['changes a selector', 'deployment.yaml', (text) => text.replaceAll('{tier:', '{layer:'), 'immutable-field-changed'],
  ['renames its claim', 'claim.yaml', (text) => text.replace('-data', '-store'), 'data-deleted'],
])('a chart that %s needs a breaking release', async (_, template, edit, rule) => {
  const file = `charts/shop/templates/${template}`;
  const { findings, requiredBump } = await policyOf(project(), { [file]: edit(project()[file]) });
  expect(findings).toMatchObject([{ rule: 'policy-breaking-change', path: expect.stringContaining(rule) }]);
  expect(requiredBump).toBe('minor');
});

test('a fault that the old chart had already is not held against the release', async () => {
  const budget = 'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: { name: shop }\nspec: {}';
  expect((await policyOf({ ...project(), 'charts/shop/templates/budget.yaml': budget }, {})).rules).toEqual([]);
});

test('from a subfolder, the whole working tree is compared', async () => {
  expect((await policyOf(project(), {}, {}, 'docs')).rules).toEqual([]);
  const changed = await policyOf(project({ secure: true }), project({ secure: false }), {}, 'charts/shop/templates');
  expect(changed.rules).toEqual(['policy-breaking-change']);
});
