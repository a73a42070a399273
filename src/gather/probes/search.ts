import { groupBy } from '../../util/collections';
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

/**
 * Probing in groups saves renders, and costs more runs of Helm, one after the other. Up to this much work, in whole
 * renders, it is quicker to try each probe alone in one run.
 */
const LITTLE_WORK = 16;
/** Larger groups switch off too much of the chart to show what their other members do. */
const LARGEST_DESIGN = 45;

/** What each probe would do to the output on its own, found in as few renders as may be. */
export async function search(prober: Prober, probes: readonly Probe[]): Promise<Outcomes> {
  const outcomes: Outcomes = new Map();
  const byMarking = groupBy(probes, (probe) => probe.marker !== undefined);
  await Promise.all(
    [...byMarking].map(async ([marked, group]) => {
      await together(prober, group, outcomes, marked);
      await inGroups(prober, open(group, outcomes), outcomes);
    }),
  );
  return outcomes;
}

export async function alone(prober: Prober, probe: Probe): Promise<Outcome> {
  const lines = await prober.run([probe]);
  return { state: !lines ? 'failed' : lines.length > 0 ? 'alive' : 'inert', lines: lines ?? [], grouped: false };
}

function isLittleWork(prober: Prober, probes: readonly Probe[]): boolean {
  return probes.reduce((sum, probe) => sum + prober.costOf(probe), 0) <= LITTLE_WORK;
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
  if (isLittleWork(prober, probes)) return oneByOne(prober, probes, outcomes);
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

async function inGroups(prober: Prober, probes: readonly Probe[], outcomes: Outcomes): Promise<void> {
  if (isLittleWork(prober, probes)) return oneByOne(prober, probes, outcomes);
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
