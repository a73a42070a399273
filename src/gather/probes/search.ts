import { groupBy } from '../../util/collections';
import { mentionsOf } from '../../values/mentions';
import type { ChangedLine } from '../../values/output';
import { linesByPools, poolsOf } from '../../values/probe-groups';
import { type Probe, linesByMarker } from '../../values/probes';
import { nameOf } from '../../values/settings';
import type { Bench } from './prober';

export interface Outcome {
  /** `failed`: the chart does not render with the probe, so it decides nothing. */
  readonly state: 'alive' | 'inert' | 'failed';
  readonly lines: readonly ChangedLine[];
  /** It is inferred from a render in which other keys changed too, with no marker to show for it. */
  readonly pooled: boolean;
}

type Outcomes = Map<Probe, Outcome>;

/** Up to this many probes, pools would save no render. */
const FEW = 4;
/** Larger pools switch off too much of the chart to show what their other members do. */
const LARGEST_DESIGN = 45;

/** What each probe would do to the output on its own, found in as few renders as may be. */
export async function search(bench: Bench, probes: readonly Probe[]): Promise<Outcomes> {
  const outcomes: Outcomes = new Map();
  const groups = groupBy(probes, (probe) => probe.marker !== undefined);
  await Promise.all(
    [...groups].map(async ([marked, group]) => {
      await together(bench, group, outcomes, marked);
      await suspectsApart(bench, open(group, outcomes), outcomes);
    }),
  );
  return outcomes;
}

export async function alone(bench: Bench, probe: Probe): Promise<Outcome> {
  const lines = await bench.run([probe]);
  return { state: !lines ? 'failed' : lines.length > 0 ? 'alive' : 'inert', lines: lines ?? [], pooled: false };
}

function open(probes: readonly Probe[], outcomes: Outcomes): Probe[] {
  return probes.filter((probe) => !outcomes.has(probe));
}

function allInert(probes: readonly Probe[], outcomes: Outcomes): void {
  for (const probe of open(probes, outcomes)) outcomes.set(probe, { state: 'inert', lines: [], pooled: true });
}

async function oneByOne(bench: Bench, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  await Promise.all(probes.map(async (probe) => outcomes.set(probe, await alone(bench, probe))));
}

/** One render for all. No change clears them all, and each marker that shows proves its key. */
async function together(bench: Bench, probes: readonly Probe[], outcomes: Outcomes, marked: boolean): Promise<void> {
  if (probes.length <= 1) return oneByOne(bench, probes, outcomes);
  const changes = await bench.run(probes);
  if (changes?.length === 0) return allInert(probes, outcomes);
  if (!marked) return;
  if (!changes) {
    const half = Math.ceil(probes.length / 2);
    const halves = [probes.slice(0, half), probes.slice(half)];
    await Promise.all(halves.map((part) => together(bench, part, outcomes, marked)));
    return;
  }
  const reached = linesByMarker(probes, changes);
  for (const [probe, lines] of reached) outcomes.set(probe, { state: 'alive', lines, pooled: false });
  if (reached.size > 0) await together(bench, open(probes, outcomes), outcomes, marked);
}

/** When few of the keys occur in the templates whose output changed, one render is likely to clear all the others. */
async function suspectsApart(bench: Bench, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  const changes = probes.length > FEW ? await bench.run(probes) : undefined;
  const files = new Set(changes?.map(({ file }) => file));
  const suspects = probes.filter(({ path }) => mentionsOf(bench.chart).mayFeed(path, files));
  if (!changes || suspects.length > probes.length / 2) return inPools(bench, probes, outcomes);

  const others = probes.filter((probe) => !suspects.includes(probe));
  await Promise.all([
    inPools(bench, suspects, outcomes),
    together(bench, others, outcomes, false).then(() => inPools(bench, open(others, outcomes), outcomes)),
  ]);
}

async function inPools(bench: Bench, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  if (probes.length <= FEW) return oneByOne(bench, probes, outcomes);
  await Promise.all(designsFor(probes).map((design) => runDesign(bench, design, outcomes)));
  // What is left is often all inert.
  await together(bench, open(probes, outcomes), outcomes, false);
  const left = open(probes, outcomes);
  if (left.length > probes.length * 0.75) return oneByOne(bench, left, outcomes);
  // In another order they meet other neighbours.
  return inPools(bench, left.toReversed(), outcomes);
}

/** Where there are too many for one design, switches go apart from the keys that they would hide. */
function designsFor(probes: readonly Probe[]): Probe[][] {
  const isSwitch = ({ path }: Probe): number => Number(nameOf(path) === 'enabled');
  const sorted = probes.toSorted((a, b) => isSwitch(a) - isSwitch(b));
  const size = Math.ceil(probes.length / Math.ceil(probes.length / LARGEST_DESIGN));
  return [...groupBy(sorted.entries(), ([index]) => Math.floor(index / size)).values()].map((entries) =>
    entries.map(([, probe]) => probe),
  );
}

async function runDesign(bench: Bench, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  const pools = poolsOf(probes);
  const first = await Promise.all(pools.map((pool) => bench.run(pool)));
  const passed = new Set(pools.filter((_, index) => first[index]).flat());
  await oneByOne(
    bench,
    probes.filter((probe) => !passed.has(probe)),
    outcomes,
  );

  const working = pools.map((pool) => pool.filter((probe) => outcomes.get(probe)?.state !== 'failed'));
  const changes = await Promise.all(working.map((pool) => bench.run(pool)));
  // A pool without output would leave another item's signature on a line.
  if (changes.every((lines) => lines !== undefined)) {
    for (const [probe, lines] of linesByPools(working, changes)) {
      if (!outcomes.has(probe)) outcomes.set(probe, { state: 'alive', lines, pooled: true });
    }
  }
  allInert(working.filter((_, index) => changes[index]?.length === 0).flat(), outcomes);
}
