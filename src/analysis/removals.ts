import { engineFor, isExemptFrom } from '../kubernetes/engine/settings';
import { helmEventsOf, hooksThatRun, outlivesItsRun, replacesExisting, runsOnDeploy } from '../kubernetes/hooks';
import { podTemplateOf } from '../kubernetes/pods';
import { type Changes, type ResourcePair, changesOf, liveObject } from '../model/changes';
import { type Resource, annotationOf, groupKindOf, indexByKey, isCrd, keyOf } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import { groupBy } from '../util/collections';
import { memoize } from '../util/memoize';

/** An object that leaves the release, and what becomes of it. */
export interface Removal {
  readonly resource: Resource;
  /** Why the engine leaves it in the cluster. Absent when it is deleted. */
  readonly spared?: string;
  /** The new object that seems to take its place under another name. */
  readonly successor?: Resource;
  /** The hook that it turns into. */
  readonly hook?: Resource;
  /** As a hook, it is made anew after it has been deleted. */
  readonly recreated: boolean;
}

export const KEEP_POLICY = 'helm.sh/resource-policy';

/** Those that the cluster is known not to have, or that another source goes on with, are left out: nothing is lost. */
export const removalsOf = memoize((upgrade: Upgrade): Removal[] => {
  const changes = changesOf(upgrade);
  const successors = successorsOf(changes);
  const hooks = indexByKey(upgrade.new.hooks);
  const running = new Set(hooksThatRun(upgrade));
  return changes.removed
    .filter((resource) => !isKnownAbsent(upgrade, resource) && !isInOtherSource(upgrade, resource))
    .map((resource) => {
      const hook = hooks.get(keyOf(resource));
      const runs = hook !== undefined && running.has(hook);
      const deletedByHook = runs && (replacesExisting(hook) || !outlivesItsRun(hook));
      const spared = deletedByHook ? undefined : whySpared(upgrade, resource);
      const prunedAfterRun = runs && isPrunedAfterRun(upgrade, resource, hook);
      const recreated = runs && outlivesItsRun(hook) && !prunedAfterRun;
      return { resource, spared, successor: hook ? undefined : successors.get(resource), hook, recreated };
    });
});

const renamesOf = memoize((upgrade: Upgrade) => {
  const renames = removalsOf(upgrade).filter(({ successor }) => successor);
  return {
    successors: new Map(renames.map(({ resource, successor }) => [resource, successor])),
    predecessors: new Map(renames.map(({ resource, successor }) => [successor, resource])),
  };
});

export function successorOf(upgrade: Upgrade, old: Resource): Resource | undefined {
  return renamesOf(upgrade).successors.get(old);
}

export function predecessorOf(upgrade: Upgrade, next: Resource): Resource | undefined {
  return renamesOf(upgrade).predecessors.get(next);
}

/** Each workload with what it becomes, be it under a new name or as another kind. */
export const workloadPairs = memoize((upgrade: Upgrade): ResourcePair[] => {
  const { added, kept } = changesOf(upgrade);
  const newWorkloads = added.filter(podTemplateOf);
  const replaced = removalsOf(upgrade).flatMap(({ resource, successor }) => {
    const next = successor ?? newWorkloads.find(({ name }) => name === resource.name);
    return next ? [{ old: resource, new: next }] : [];
  });
  return [...kept, ...replaced].filter(({ old }) => podTemplateOf(old));
});

/** The hooks of the old release that are still in the cluster, as far as their annotations tell. */
export function leftoverHooks({ old }: Upgrade): Resource[] {
  return old.hooks.filter((hook) => runsOnDeploy(hook) && outlivesItsRun(hook));
}

/** Whether the cluster was asked about the object, and could answer. */
export function isSeenLive({ cluster }: Upgrade, resource: Resource): boolean {
  return cluster.live !== undefined && !cluster.live.unreadable.has(groupKindOf(resource));
}

export function isKnownAbsent(upgrade: Upgrade, resource: Resource): boolean {
  return isSeenLive(upgrade, resource) && !liveObject(upgrade, resource);
}

export function isInOtherSource({ circumstances }: Upgrade, resource: Resource): boolean {
  return circumstances.inOtherSources?.has(keyOf(resource)) ?? false;
}

function whySpared(upgrade: Upgrade, resource: Resource): string | undefined {
  const isUninstall = upgrade.operation === 'uninstall';
  const engine = { ...upgrade.engine, prune: upgrade.engine.prune || isUninstall };
  const live = liveObject(upgrade, resource);
  // Deleting an Application is no sync: `Delete=false` and Helm's `keep` save an object, and `Prune=false` does not.
  const deletesApplication = isUninstall && engine.name === 'argocd';
  if ((engine.helmRelease || deletesApplication) && annotationOf(live ?? resource, KEEP_POLICY) === 'keep') {
    return `it is marked ${KEEP_POLICY}: keep`;
  }
  if (deletesApplication) {
    return isCrd(resource) || isExemptFrom('Delete', engine, live ?? resource)
      ? 'it is exempt from deletion'
      : undefined;
  }
  if (engineFor(engine, resource, live).prune) return undefined;
  return engine.prune ? 'it is exempt from pruning' : 'pruning is off';
}

/** Helm deletes what left the manifest between its pre and its post hooks, whoever has just created it. */
function isPrunedAfterRun(upgrade: Upgrade, resource: Resource, hook: Resource): boolean {
  if (!upgrade.engine.helmRelease || helmEventsOf(hook).includes(`post-${upgrade.operation}`)) return false;
  return annotationOf(hook, KEEP_POLICY) !== 'keep' || resource.kind === 'CustomResourceDefinition';
}

/** Pairs objects of one kind that are alone in sharing a name, a template file or the end of a name. */
function successorsOf({ removed, added, kept }: Changes): Map<Resource, Resource> {
  const keptKinds = new Set(kept.map(({ old }) => groupKindOf(old)));
  const traits = [
    (resource: Resource) => resource.name,
    (resource: Resource) => stemOf(resource.name),
    (resource: Resource) => resource.origin?.file,
    ...[3, 2, 1].map((words) => (resource: Resource) => resource.name.split('-').slice(-words).join('-')),
    // The only one of its kind in each release needs no other likeness.
    (resource: Resource) => (keptKinds.has(groupKindOf(resource)) ? keyOf(resource) : ''),
  ];
  const successors = new Map<Resource, Resource>();
  for (const trait of traits) {
    const taken = new Set(successors.values());
    const likenessOf = (resource: Resource): string => `${groupKindOf(resource)}/${trait(resource)}`;
    const candidates = groupBy(
      added.filter((resource) => !taken.has(resource)),
      likenessOf,
    );
    const unpaired = groupBy(
      removed.filter((resource) => !successors.has(resource)),
      likenessOf,
    );
    for (const [likeness, [resource, ...rivals]] of unpaired) {
      const [candidate, ...others] = candidates.get(likeness) ?? [];
      if (candidate && rivals.length + others.length === 0) successors.set(resource, candidate);
    }
  }
  return successors;
}

/** A name without the version or the hash that some charts end it with. */
export function stemOf(name: string): string {
  return name.replace(/[-.](?:v?\d+(?:[-.]\d+){0,3}|(?=[a-z]*\d)[a-z\d]{5,}|[bcdfghkmt]{10}|[a-f]{6,})$/, '');
}
