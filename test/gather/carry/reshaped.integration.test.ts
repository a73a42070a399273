// Whatever shapes a chart's values change, --fix restores the render. RESHAPE_SEED and RESHAPE_COUNT try other charts.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { HELM, reportOf, succeed } from '../../support/programs';
import { valuesFile } from '../../support/values';
import { SHAPES, reshapedChart } from './reshaped-charts';

const SEED = Number(process.env.RESHAPE_SEED ?? 1);
const COUNT = Number(process.env.RESHAPE_COUNT ?? 3);
const SHAPES_PER_CHART = 5;

let draws = 0;
const shuffled = (items) =>
  fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed: SEED * 100_003 + draws++, numRuns: 1 })[0];

// The shapes are dealt like cards, so that every three charts have them all.
const deck = Array.from({ length: COUNT }, () => shuffled(Object.keys(SHAPES))).flat();
const hands = Array.from({ length: COUNT }, (_, index) =>
  deck.slice(index * SHAPES_PER_CHART, (index + 1) * SHAPES_PER_CHART),
);

async function dataOf(chart, file) {
  const objects = loadAll(await succeed(HELM.helm4, ['template', 'shop', chart, '-f', file])).filter(Boolean);
  return Object.fromEntries(objects.map(({ metadata, data }) => [metadata.name, data]));
}

it.each(hands.map((shapes) => [shapes.join(', '), shapes]))('carries %s', async (_, shapes) => {
  const { old, next, values, kept } = reshapedChart(shapes, shuffled);
  const file = valuesFile(values);
  const before = await dataOf(old, file);

  const report = await reportOf(['diff', old, next, '-f', file, '--fix'], { env: { HELM_BIN: HELM.helm4 } });

  const fixed = readFileSync(file, 'utf8');
  expect(await dataOf(next, file), `${values}\nbecame\n${fixed}`).toEqual(before);
  for (const block of kept) expect(fixed).toContain(block);
  expect(report.findings.filter(({ severity }) => severity === 'error')).toEqual([]);
});
