import { type Unit, familyOf, fileOf, lineageOf } from '../gitops/deployable';
import { specOf } from '../gitops/fields';
import { groupBy } from '../util/collections';
import { asObject } from '../util/json';
import { type Fate, Fates } from './prune-analysis';

/** One unit in two revisions. Either side may be absent. */
export interface Pair extends Fate {
  readonly old?: Unit;
  readonly new?: Unit;
}

/** Pairs the units of two revisions, and works out what becomes of the old ones. */
export function pairUnits(before: readonly Unit[], after: readonly Unit[]): Pair[] {
  const successors = new Map<Unit, Unit>();
  const taken = new Set<Unit>();
  const match = (keyOf: (unit: Unit) => string | undefined, mayMatch?: (old: Unit, next: Unit) => boolean): void => {
    const candidates = groupBy(after, keyOf);
    candidates.delete(undefined);
    for (const old of before.filter((unit) => !successors.has(unit))) {
      const free = candidates.get(keyOf(old))?.filter((unit) => !taken.has(unit) && (mayMatch?.(old, unit) ?? true));
      const next = free?.find((unit) => fileOf(unit) === fileOf(old)) ?? free?.[0];
      if (!next) continue;
      successors.set(old, next);
      taken.add(next);
    }
  };

  // A cluster's name depends on which others there are, so the way to a unit counts for more.
  match((unit) => JSON.stringify([unit.unreached, lineageOf(unit).map((each) => [placeOf(each), fileOf(each)])]));
  match((unit) => `${unit.cluster} ${unit.identity}`);
  match((unit) => `${unit.cluster} ${familyOf(unit)}`);
  // A cluster's folder was renamed. A unit that has lost what applied it is another matter.
  const [had, has] = [before, after].map((units) => new Set(units.map(({ cluster }) => cluster)));
  match(
    (unit) => (had?.has(unit.cluster) === has?.has(unit.cluster) ? undefined : `${unit.unreached} ${placeOf(unit)}`),
    (old, next) => !old.parent?.declaration || next.parent?.declaration !== undefined,
  );

  const fates = new Fates(new Map(successors), after);
  // An object was renamed, and names the same release, or applies the same path, as before.
  match(releaseOf, (old) => !fates.of(old).isHidden);
  return [
    ...before.map((old) => ({ old, new: successors.get(old), ...fates.of(old) })),
    ...after.filter((unit) => !taken.has(unit)).map((unit) => ({ new: unit })),
  ];
}

/** A unit's identity, and the other cluster that it deploys to, if it names one. */
function placeOf({ identity, declaration }: Unit): string {
  const { destination, kubeConfig } = declaration ? specOf(declaration) : {};
  const { name, server } = asObject(destination);
  return JSON.stringify([identity, name, server, kubeConfig]);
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
