import { expect, test } from 'vitest';
import { upgradeNotesOf } from '../../src/analysis/upgrade-notes';

const chart = (version, files = {}, more = {}) => ({
  name: 'shop',
  version,
  metadata: {},
  files: new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])),
  subcharts: [],
  ...more,
});
const notes = (from, to, files, more) => upgradeNotesOf(chart(from), chart(to, files, more));
const applies = (heading, from, to) => notes(from, to, { 'README.md': `### ${heading}\ntext` }).length > 0;

test.each([
  'To 3.0.0',
  'To 3.0',
  'v3',
  '3.0.*',
  'From 2.x to 3.x',
  '2.9.0 to 3.x.x',
  '2.x -> 3.x',
  'From < 3.0.0 to >= 3.0.0',
  'From Chart versions < 3.0.0',
  'From Chart Versions >= 2.0.0',
  'Upgrading from Chart Version v2',
  'Upgrading an existing release to v3.0.0 (app version 9.1.0)',
  'Upgrade of shop <= v2.9.1',
  'Breaking changes in 3.0.0',
  '[v3.0.0](https://example.test/compare/v2.9.0...v3.0.0) - 2026-01-05',
  '<small>3.0.0 (2026-01-05)</small>',
  '3.0.0  ![AppVersion: v9.1.0](https://example.test/badge)',
  'shop-3.0.0',
])('"%s" is for exactly the upgrades that cross it', (heading) => {
  const upgrades = [
    ['2.9.1', '3.0.0'],
    ['2.0.0', '4.2.0'],
    ['3.0.0', '3.0.1'],
    ['2.1.0', '2.9.1'],
    ['3.0.0', '2.9.1'],
  ];
  expect(upgrades.map(([from, to]) => applies(heading, from, to))).toEqual([true, true, false, false, false]);
});

test.each(['Helm 3', 'Step 3: restore', 'Upgrading to PostgreSQL 3.0', 'Using S3', 'Kubernetes 3.0', '3. Apply'])(
  '"%s" names no version of the chart',
  (heading) => expect(applies(heading, '2.0.0', '4.0.0')).toBe(false),
);

test('a note has its subheadings and its code, and nothing of another version', () => {
  const guide = [
    '# Upgrading',
    '## 3.0.0',
    'Do this.',
    '#### How',
    '```sh',
    '# 2.5.0',
    '```',
    '### 2.0.0',
    'Old.',
    '## Values',
    'A table.',
  ];
  const files = {
    'CHANGELOG.md': '3.0.0\r\n=====\r\n- New.',
    'UPGRADING.md': guide.join('\n'),
    'templates/README.md': '# 3.0.0',
  };
  expect(notes('2.1.0', '3.0.0', files)).toEqual([
    { file: 'UPGRADING.md', line: 2, heading: '3.0.0', text: guide.slice(2, 7).join('\n') },
    { file: 'CHANGELOG.md', line: 1, heading: '3.0.0', text: '- New.' },
  ]);
});

test.each([
  ['- kind: removed\n  description: The old flag\n- Something plain', '- removed: The old flag\n- Something plain'],
  ['- Fixed: this: that', '- Fixed: this: that'],
])("Artifact Hub's annotation is a note", (written, text) => {
  const metadata = { annotations: { 'artifacthub.io/changes': written } };
  expect(notes('1.0.0', '1.1.0', {}, { metadata })).toMatchObject([{ file: 'Chart.yaml', text }]);
  expect(notes('1.1.0', '1.1.0', {}, { metadata })).toEqual([]);
});

test("a subchart's notes count by its own versions, also from a stored release", () => {
  const next = chart(
    '1.0.0',
    {},
    { subcharts: [chart('8.0.0', { 'README.md': '## To 8.0.0\na\n## To 7.0.0\nb' }, { name: 'db' })] },
  );
  const stored = chart('1.0.0', {}, { metadata: { dependencies: [{ name: 'db', version: '7.1.0' }] } });
  expect(upgradeNotesOf(stored, next)).toMatchObject([{ file: 'charts/db/README.md', heading: 'To 8.0.0' }]);
});
