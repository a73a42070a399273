// How a file is spelt and saved must not change the verdict.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { dump } from 'js-yaml';
import { beforeAll, expect, test } from 'vitest';
import { checkUpgrade } from '../../src/check/upgrade';
import { knowledgeOf } from '../../src/deprecations/catalog';
import { ENGINE_NAMES, engineOf } from '../../src/model/engine';
import { readManifests } from '../../src/sources/manifests';
import { parseManifests } from '../../src/yaml/manifests';
import { temporaryFolder } from '../support/files';
import { HELM, ROOT, succeed } from '../support/programs';

const DEMO = `${ROOT}/fixtures/demo`;
let old, next, own, clean;

beforeAll(async () => {
  const bodies = (text) => parseManifests(text, 'file').map(({ body }) => body);
  const render = async (chart) =>
    bodies(await succeed(HELM.helm4, ['template', 'shop', `${DEMO}/${chart}`, '-n', 'team']));
  [old, next, own] = [
    await render('shop-1.4.0'),
    await render('shop-2.0.0'),
    bodies(readFileSync(`${DEMO}/cart.yaml`, 'utf8')),
  ];
  clean = await verdictOn([old, next, own].map((objects) => objects.map((object) => dump(object)).join('---\n')));
});

async function verdictOn(contents, engine = 'helm4') {
  const [before, after, objects = []] = contents.map((content) =>
    readManifests(`${temporaryFolder({ 'my manifests.txt': content })}/my manifests.txt`),
  );
  const { findings, notChecked } = await checkUpgrade({
    target: 'shop',
    releaseName: 'shop',
    namespace: 'team',
    old: { kind: 'manifests', resources: before },
    new: { kind: 'manifests', resources: after },
    objects,
    engine: engineOf(engine),
    knowledge: knowledgeOf({ today: '2026-08-01' }),
  });
  return [
    ...findings.map(({ effect, rule, fingerprint }) => `${effect} ${rule} ${fingerprint}`),
    ...notChecked.map(({ what }) => what),
  ].sort();
}

const spelling = fc.record({
  layout: fc.constantFrom('documents', 'list', 'json'),
  reversed: fc.boolean(),
  style: fc.record({
    sortKeys: fc.boolean(),
    forceQuotes: fc.boolean(),
    noArrayIndent: fc.boolean(),
    flowLevel: fc.constantFrom(-1, 1, 3),
    indent: fc.constantFrom(2, 4),
  }),
  booleans: fc.constantFrom('true', 'yes', 'On'),
  separator: fc.constantFrom('---\n', '--- # next\n', '---\n# only a comment\n---\n\n---\n', '...\n---\n'),
  lineEnd: fc.constantFrom('\n', '\r\n'),
  encoding: fc.constantFrom('utf8', 'utf8 with BOM', 'utf16le with BOM'),
});

function spelt(objects, { layout, reversed, style, booleans, separator, lineEnd, encoding }) {
  const items = reversed ? objects.toReversed() : objects;
  const list = { apiVersion: 'v1', kind: 'List', items };
  const yaml = (value) => dump(value, style).replace(/: true\b/g, `: ${booleans}`);
  const text = {
    documents: () => items.map(yaml).join(separator),
    list: () => yaml(list),
    json: () => JSON.stringify(list, null, '\t'),
  }[layout]();
  return Buffer.from(
    (encoding.endsWith('BOM') ? '\ufeff' : '') + text.replaceAll('\n', lineEnd),
    encoding.split(' ')[0],
  );
}

test('reordering and respelling change no finding', async () => {
  expect(clean.length).toBeGreaterThanOrEqual(3);
  const property = fc.asyncProperty(spelling, spelling, spelling, async (a, b, c) => {
    expect(await verdictOn([spelt(old, a), spelt(next, b), spelt(own, c)])).toEqual(clean);
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
});

test('a release against itself is quiet under every engine, however each side is spelt', async () => {
  const property = fc.asyncProperty(spelling, spelling, fc.constantFrom(...ENGINE_NAMES), async (a, b, engine) => {
    expect(await verdictOn([spelt(old, a), spelt(old, b), spelt(own, a)], engine)).toEqual([]);
  });
  await fc.assert(property, { seed: 6, numRuns: 60 });
});
