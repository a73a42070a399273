import { groupBy } from '../../util/collections';
import { mentionsOf } from '../../values/mentions';
import type { ChangedLine } from '../../values/output';
import { linesByGroups, probeGroupsOf } from '../../values/probe-groups';
import { type Probe, linesByMarker } from '../../values/probes';
import { nameOf } from '../../values/settings';
import type { Prober } from './prober';

export interface Outcome {
  /** `failed`: the chart does not render with the probe, so it decides nothing. */
  readonly state: 'alive' | 'inert' | 'failed';
  readonly lines: readonly ChangedLine[];
  /** It is inferred from a render in which other keys changed too, with no marker to show for it. */
  readonly grouped: boolean;
}

type Outcomes = Map<Probe, Outcome>;

/** Up to this many probes, groups would save no render. */
const FEW = 4;
/** Larger groups switch off too much of the chart to show what their other members do. */
const LARGEST_DESIGN = 45;

/** What each probe would do to the output on its own, found in as few renders as may be. */
export async function search(prober: Prober, probes: readonly Probe[]): Promise<Outcomes> {
  const outcomes: Outcomes = new Map();
  const byMarking = groupBy(probes, (probe) => probe.marker !== undefined);
  await Promise.all(
    [...byMarking].map(async ([marked, group]) => {
      await together(prober, group, outcomes, marked);
      await suspectsApart(prober, open(group, outcomes), outcomes);
    }),
  );
  return outcomes;
}

export async function alone(prober: Prober, probe: Probe): Promise<Outcome> {
  const lines = await prober.run([probe]);
  return { state: !lines ? 'failed' : lines.length > 0 ? 'alive' : 'inert', lines: lines ?? [], grouped: false };
}

function open(probes: readonly Probe[], outcomes: Outcomes): Probe[] {
  return probes.filter((probe) => !outcomes.has(probe));
}

function allInert(probes: readonly Probe[], outcomes: Outcomes): void {
  for (const probe of open(probes, outcomes)) outcomes.set(probe, { state: 'inert', lines: [], grouped: true });
}

async function oneByOne(prober: Prober, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  await Promise.all(probes.map(async (probe) => outcomes.set(probe, await alone(prober, probe))));
}

/** One render for all. No change clears them all, and each marker that shows proves its key. */
async function together(prober: Prober, probes: readonly Probe[], outcomes: Outcomes, marked: boolean): Promise<void> {
  if (probes.length <= 1) return oneByOne(prober, probes, outcomes);
  const changes = await prober.run(probes);
  if (changes?.length === 0) return allInert(probes, outcomes);
  if (!marked) return;
  if (!changes) {
    const half = Math.ceil(probes.length / 2);
    const halves = [probes.slice(0, half), probes.slice(half)];
    await Promise.all(halves.map((part) => together(prober, part, outcomes, marked)));
    return;
  }
  const reached = linesByMarker(probes, changes);
  for (const [probe, lines] of reached) outcomes.set(probe, { state: 'alive', lines, grouped: false });
  if (reached.size > 0) await together(prober, open(probes, outcomes), outcomes, marked);
}

/** When few of the keys occur in the templates whose output changed, one render is likely to clear all the others. */
async function suspectsApart(prober: Prober, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  const changes = probes.length > FEW ? await prober.run(probes) : undefined;
  const files = new Set(changes?.map(({ file }) => file));
  const suspects = probes.filter(({ path }) => mentionsOf(prober.chart).mayFeed(path, files));
  if (!changes || suspects.length > probes.length / 2) return inGroups(prober, probes, outcomes);

  const others = probes.filter((probe) => !suspects.includes(probe));
  await Promise.all([
    inGroups(prober, suspects, outcomes),
    together(prober, others, outcomes, false).then(() => inGroups(prober, open(others, outcomes), outcomes)),
  ]);
}

async function inGroups(prober: Prober, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  if (probes.length <= FEW) return oneByOne(prober, probes, outcomes);
  await Promise.all(designsFor(probes).map((design) => runDesign(prober, design, outcomes)));
  // What is left is often all inert.
  await together(prober, open(probes, outcomes), outcomes, false);
  const left = open(probes, outcomes);
  if (left.length > probes.length * 0.75) return oneByOne(prober, left, outcomes);
  // In another order they meet other neighbours.
  return inGroups(prober, left.toReversed(), outcomes);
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

async function runDesign(prober: Prober, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  const groups = probeGroupsOf(probes);
  const first = await Promise.all(groups.map((group) => prober.run(group)));
  const passed = new Set(groups.filter((_, index) => first[index]).flat());
  await oneByOne(
    prober,
    probes.filter((probe) => !passed.has(probe)),
    outcomes,
  );

  const working = groups.map((group) => group.filter((probe) => outcomes.get(probe)?.state !== 'failed'));
  const changes = await Promise.all(working.map((group) => prober.run(group)));
  // A group without output would leave another item's signature on a line.
  if (changes.every((lines) => lines !== undefined)) {
    for (const [probe, lines] of linesByGroups(working, changes)) {
      if (!outcomes.has(probe)) outcomes.set(probe, { state: 'alive', lines, grouped: true });
    }
  }
  allInert(working.filter((_, index) => changes[index]?.length === 0).flat(), outcomes);
}
