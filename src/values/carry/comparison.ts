import { memoize } from '../../util/memoize';
import { type Fact, type Output, type RenderedObject, isBoilerplate } from './facts';

/** An output, held against the one that it should equal. */
export interface Comparison {
  readonly wanted: Output;
  readonly output: Output;
  /** For each wanted object, the one that took its place. */
  readonly pairs: ReadonlyMap<RenderedObject, RenderedObject>;
  /** The objects that took no other's place. */
  readonly added: Output;
  /** Whether a wanted fact stands where it stood. */
  holds(fact: Fact): boolean;
}

const WORKLOADS = new Set(['Deployment', 'StatefulSet', 'DaemonSet']);

/** A chart may change its kind of workload, and the pods keep their settings. */
export function familyOf({ kind }: RenderedObject): string {
  return WORKLOADS.has(kind) ? 'workload' : kind;
}

export function isNamesake(a: RenderedObject, b: RenderedObject): boolean {
  return a.name === b.name && familyOf(a) === familyOf(b);
}

/** Objects pair up by name. One that was renamed pairs with the most similar of its kind. */
export function compare(wanted: Output, output: Output): Comparison {
  const pairs = new Map<RenderedObject, RenderedObject>();
  const free = new Set(output);
  const pair = (before: RenderedObject, after: RenderedObject | undefined): void => {
    if (after && !pairs.has(before) && free.delete(after)) pairs.set(before, after);
  };
  const among = (before: RenderedObject, test: typeof isNamesake): RenderedObject[] =>
    pairs.has(before) ? [] : [...free].filter((after) => test(before, after));
  for (const before of wanted) pair(before, free.has(before) ? before : undefined);
  for (const test of [isNamesake, (a: RenderedObject, b: RenderedObject) => familyOf(a) === familyOf(b)]) {
    const options = wanted.flatMap((before) => among(before, test).map((after) => ({ before, after })));
    const ranked = options.map((option) => ({ ...option, share: similarity(option.before, option.after) }));
    for (const { before, after } of ranked.toSorted((a, b) => b.share - a.share)) pair(before, after);
  }
  const holds = (fact: Fact): boolean => {
    const after = pairs.get(fact.object);
    return after !== undefined && has(after, fact);
  };
  return { wanted, output, pairs, added: [...free], holds };
}

const similarities = memoize((before: RenderedObject) =>
  memoize((after: RenderedObject): number => {
    const weigh = (facts: readonly Fact[]): number =>
      facts.reduce((sum, fact) => sum + (isBoilerplate(fact) ? 0.2 : 1), 0);
    const shared = weigh(before.facts.filter(({ key }) => after.byKey.has(key)));
    return shared / (weigh(before.facts) + weigh(after.facts)) + Number(before.file === after.file) / 10;
  }),
);

function similarity(before: RenderedObject, after: RenderedObject): number {
  return similarities(before)(after);
}

/** Whether the object has a fact of another. A list item may go by a new name, if the old one is gone. */
export function has(object: RenderedObject, fact: Fact): boolean {
  const isSameItem = (name: string, other: string | undefined): boolean =>
    other === undefined || name === other || (!object.itemNames.has(name) && !fact.object.itemNames.has(other));
  return (object.byKey.get(fact.key) ?? []).some(({ items }) =>
    fact.items.every((name, index) => isSameItem(name, items[index])),
  );
}

export function lostIn(comparison: Comparison): Fact[] {
  const changed = comparison.wanted.filter((object) => comparison.pairs.get(object) !== object);
  return changed.flatMap(({ facts }) => facts.filter((fact) => !comparison.holds(fact)));
}

/** The facts of the output that are not wanted. */
export function extraIn({ pairs, added }: Comparison): Fact[] {
  const changed = [...pairs].filter(([before, after]) => before !== after);
  return [
    ...changed.flatMap(([before, after]) => after.facts.filter((fact) => !has(before, fact))),
    ...added.flatMap(({ facts }) => facts),
  ];
}

/** How one output differs from another, where both are held against the same. */
export interface Progress {
  readonly gained: readonly Fact[];
  readonly lost: readonly Fact[];
  /** Facts that are new, and not wanted. */
  readonly extra: readonly Fact[];
  /** How many unwanted facts are gone, such as a default that the user's value replaces. */
  readonly replaced: number;
}

export function progressBetween(before: Comparison, after: Comparison): Progress {
  const moved = before.wanted.filter((object) => before.pairs.get(object) !== after.pairs.get(object));
  const facts = moved.flatMap((object) => object.facts);

  return {
    gained: facts.filter((fact) => after.holds(fact) && !before.holds(fact)),
    lost: facts.filter((fact) => before.holds(fact) && !after.holds(fact)),
    extra: unwantedOnlyIn(after, before),
    replaced: unwantedOnlyIn(before, after).length,
  };
}

function unwantedOnlyIn({ pairs, output }: Comparison, other: Comparison): Fact[] {
  const wantedAs = new Map([...pairs].map(([wanted, object]) => [object, wanted]));
  return extraIn(compare(other.output, output)).filter((fact) => {
    const wanted = wantedAs.get(fact.object);
    return wanted === undefined || !has(wanted, fact);
  });
}
