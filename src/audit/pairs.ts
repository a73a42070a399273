import { specOf } from '../declarations/fields';
import { type Deployable, familyOf, fileOf, lineageOf } from '../gitops/deployable';
import { groupBy } from '../util/collections';
import { asObject } from '../util/json';
import { type PruneOutcome, PruneAnalysis } from './prune-analysis';

/** One deployable in two revisions. Either side may be absent. */
export interface Pair extends PruneOutcome {
  readonly old?: Deployable;
  readonly new?: Deployable;
}

/** Pairs the deployables of two revisions, and works out what becomes of the old ones. */
export function pairDeployables(before: readonly Deployable[], after: readonly Deployable[]): Pair[] {
  const successors = new Map<Deployable, Deployable>();
  const taken = new Set<Deployable>();
  const match = (
    keyOf: (deployable: Deployable) => string | undefined,
    mayMatch?: (old: Deployable, next: Deployable) => boolean,
  ): void => {
    const candidates = groupBy(after, keyOf);
    candidates.delete(undefined);
    for (const old of before.filter((deployable) => !successors.has(deployable))) {
      const free = candidates
        .get(keyOf(old))
        ?.filter((deployable) => !taken.has(deployable) && (mayMatch?.(old, deployable) ?? true));
      const next = free?.find((deployable) => fileOf(deployable) === fileOf(old)) ?? free?.[0];
      if (!next) continue;
      successors.set(old, next);
      taken.add(next);
    }
  };

  // A cluster's name depends on which others there are, so the way to a deployable counts for more.
  match((deployable) =>
    JSON.stringify([deployable.unreached, lineageOf(deployable).map((each) => [placeOf(each), fileOf(each)])]),
  );
  match((deployable) => `${deployable.cluster} ${deployable.identity}`);
  match((deployable) => `${deployable.cluster} ${familyOf(deployable)}`);
  // A cluster's folder was renamed. A deployable that has lost what applied it is another matter.
  const [had, has] = [before, after].map((deployables) => new Set(deployables.map(({ cluster }) => cluster)));
  match(
    (deployable) =>
      had?.has(deployable.cluster) === has?.has(deployable.cluster)
        ? undefined
        : `${deployable.unreached} ${placeOf(deployable)}`,
    (old, next) => !old.parent?.declaration || next.parent?.declaration !== undefined,
  );

  const pruning = new PruneAnalysis(new Map(successors), after);
  // An object was renamed, and names the same release, or applies the same path, as before.
  match(releaseOf, (old) => !pruning.of(old).isHidden);
  return [
    ...before.map((old) => ({ old, new: successors.get(old), ...pruning.of(old) })),
    ...after.filter((deployable) => !taken.has(deployable)).map((deployable) => ({ new: deployable })),
  ];
}

/** A deployable's identity, and the other cluster that it deploys to, if it names one. */
function placeOf({ identity, declaration }: Deployable): string {
  const { destination, kubeConfig } = declaration ? specOf(declaration) : {};
  const { name, server } = asObject(destination);
  return JSON.stringify([identity, name, server, kubeConfig]);
}

function releaseOf({ cluster, declaration, engine, namespace, releaseName, content }: Deployable): string | undefined {
  if (!declaration) return undefined;
  const [first] = content.files ?? [];
  const what = engine.helmRelease
    ? releaseName
    : content.objects
      ? first
      : `${releaseName} ${content.pins[0]?.pin().chart}`;
  return what && [cluster, declaration.kind, namespace, what].join(' ');
}
