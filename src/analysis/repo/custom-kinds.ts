// The custom kinds that a cluster's objects are of, and the operators that act on them.
import { isControllerKind } from '../../declarations/crds';
import { podTemplateOf } from '../../kubernetes/pods';
import { isAddOn } from '../../kubernetes/served-apis';
import { groupKindOf, groupOf } from '../../model/resource';
import { groupBy, unique } from '../../util/collections';
import { objectsIn, stringsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import type { Applied, ClusterChange, ClusterIndex, Owner } from './cluster-index';

/** By `groupKindOf`. Flux and Argo CD bring their own CRDs. */
export const customResourcesIn = memoize(({ applied }: ClusterIndex) =>
  groupBy(
    applied.filter(({ object }) => isAddOn(object) && !isControllerKind(object) && object.name !== ''),
    ({ object }) => groupKindOf(object),
  ),
);

/** The objects of the kinds that the cluster had neither a CRD nor an object of. With no base, those of every kind. */
export function ofNewKinds({ now, before }: ClusterChange): [Applied, ...Applied[]][] {
  const isNew = (kind: string): boolean =>
    !before || (!customResourcesIn(before).has(kind) && before.crdsOf(kind).length === 0);
  return [...customResourcesIn(now)].flatMap(([kind, entries]) => (isNew(kind) ? [entries] : []));
}

export function groupsInUse(index: ClusterIndex): Set<string> {
  return new Set([...customResourcesIn(index).values()].map(([{ object }]) => groupOf(object.apiVersion)));
}

/** The API groups whose objects an owner's pods reconcile, as its right to write their status shows. */
export const groupsOperatedBy = memoize(({ objects }: Owner): string[] => {
  if (!objects.some(podTemplateOf)) return [];
  const rules = objects
    .filter(({ kind }) => /^(?:Cluster)?Role$/.test(kind))
    .flatMap(({ body }) => objectsIn(body.rules));
  const writing = rules.filter(
    ({ resources, verbs }) =>
      stringsIn(resources).some((name) => /^\*$|\/(?:status|finalizers)$/.test(name)) &&
      stringsIn(verbs).some((verb) => ['*', 'update', 'patch'].includes(verb)),
  );
  return unique(writing.flatMap(({ apiGroups }) => stringsIn(apiGroups))).filter((group) => group.includes('.'));
});
