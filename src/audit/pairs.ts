import { type Unit, fileOf } from '../gitops/unit';
import { engineFor, isLeftAlone } from '../kubernetes/engine/settings';
import { groupBy } from '../model/collections';

/** One unit in two revisions. Either side may be absent. */
export interface Pair {
  readonly old?: Unit;
  readonly new?: Unit;
  /** The old unit's objects are deleted: it is removed, or renamed. */
  readonly deletes?: boolean;
  /** What declared the old unit cannot be built now, so nothing is known of it. */
  readonly isHidden?: boolean;
}

/** An Application's units differ after the `#`. */
function declarationOf({ identity }: Unit): string {
  return identity.replace(/#.*/, '');
}

/** Pairs the units of two revisions, and works out what becomes of those that end. */
export function pairUnits(before: readonly Unit[], after: readonly Unit[]): Pair[] {
  const successors = new Map<Unit, Unit>();
  const taken = new Set<Unit>();
  const match = (keyOf: (unit: Unit) => string | undefined, mayMatch: (old: Unit) => boolean = () => true): void => {
    const candidates = groupBy(
      after.filter((unit) => !taken.has(unit)),
      keyOf,
    );
    for (const old of before.filter((unit) => !successors.has(unit) && keyOf(unit) !== undefined && mayMatch(unit))) {
      const free = candidates.get(keyOf(old))?.filter((unit) => !taken.has(unit)) ?? [];
      const next = free.find((unit) => fileOf(unit) === fileOf(old)) ?? free[0];
      if (!next) continue;
      successors.set(old, next);
      taken.add(next);
    }
  };

  match((unit) => `${unit.cluster} ${unit.identity}`);
  match((unit) => `${unit.cluster} ${declarationOf(unit)}`);
  // A cluster's folder was renamed. An Application's cluster is its destination, which is another matter.
  const [had, has] = [before, after].map((units) => new Set(units.map(({ cluster }) => cluster)));
  const isRenamed = ({ cluster, engine }: Unit): boolean =>
    engine.name === 'flux' && had?.has(cluster) !== has?.has(cluster);
  match((unit) => (isRenamed(unit) ? `${unit.unreached === true} ${unit.identity}` : undefined));

  const fates = new Fates(new Map(successors), after);
  const ended = new Set(before.filter((unit) => !successors.has(unit)));
  // An object was renamed, and names the same release, or applies the same path, as before.
  match(releaseOf, (old) => !fates.isHidden(old));
  return [
    ...before.map((old) => ({
      old,
      new: successors.get(old),
      ...(ended.has(old) && { deletes: fates.deletes(old), isHidden: fates.isHidden(old) }),
    })),
    ...after.filter((unit) => !taken.has(unit)).map((unit) => ({ new: unit })),
  ];
}

function releaseOf({ cluster, declaration, engine, namespace, releaseName, payload }: Unit): string | undefined {
  if (!declaration) return undefined;
  const [first] = payload.files ?? [];
  const what = engine.helmRelease
    ? releaseName
    : payload.objects
      ? first
      : `${releaseName} ${payload.pins[0]?.pin().chart}`;
  return what && [cluster, declaration.kind, namespace, what].join(' ');
}

class Fates {
  readonly #declared: Map<string, Unit>;

  constructor(
    private readonly successors: ReadonlyMap<Unit, Unit>,
    after: readonly Unit[],
  ) {
    this.#declared = new Map(after.map((unit) => [`${unit.parent?.cluster} ${declarationOf(unit)}`, unit]));
  }

  isHidden({ parent }: Unit): boolean {
    if (!parent) return false;
    const next = this.successors.get(parent);
    if (!next) return this.isHidden(parent);
    const known = new Set(parent.payload.missing?.map(({ what }) => what));
    return next.payload.failure !== undefined || (next.payload.missing ?? []).some(({ what }) => !known.has(what));
  }

  deletes(unit: Unit): boolean {
    // Its Application goes on, without this source or in another cluster.
    const sibling = this.#declared.get(`${unit.parent?.cluster} ${declarationOf(unit)}`);
    if (sibling) return sibling.cluster === unit.cluster && sibling.engine.prune;
    return unit.cascades && this.#isDeclarationDeleted(unit);
  }

  /** Nothing in the repo says how an entry point is applied, so what leaves one is taken to be deleted. */
  #isDeclarationDeleted({ parent, declaration }: Unit): boolean {
    if (!parent?.declaration || !declaration) return true;
    const prune = this.successors.get(parent)?.engine.prune ?? this.deletes(parent);
    const engine = { ...parent.engine, prune };
    return engineFor(engine, declaration).prune && !isLeftAlone(engine, declaration);
  }
}
