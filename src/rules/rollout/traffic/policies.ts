// The NetworkPolicies in force on each side of an upgrade, and the pods as they see them.
import { objectsInSight } from '../../../analysis/in-sight';
import { lookUp } from '../../../analysis/lookup';
import { labelsOf } from '../../../analysis/selectors';
import { valuesKeyFor } from '../../../analysis/values-keys';
import { type PodPeer, isNetworkPolicy } from '../../../kubernetes/network-policy';
import { podTemplateOf } from '../../../kubernetes/pods';
import { changesOf } from '../../../model/changes';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { asObject, sameJson } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { valueAt } from '../../../util/path';

export const policiesOf = memoize((upgrade: Upgrade) => {
  const { before, after } = objectsInSight(upgrade);
  const { added, kept, removed } = changesOf(upgrade);
  const edited = kept.filter((pair) => isNetworkPolicy(pair.new) && !sameJson(pair.old.body.spec, pair.new.body.spec));
  return {
    before: before.all.filter(isNetworkPolicy),
    after: after.all.filter(isNetworkPolicy),
    /** Those that the upgrade adds, edits or removes. */
    changed: [...added, ...edited.map((pair) => pair.new), ...removed].filter(isNetworkPolicy),
  };
});

export function peerOf(upgrade: Upgrade, workload: Resource): PodPeer {
  const { namespace = '' } = workload;
  const { object } = lookUp(upgrade, { kind: 'Namespace', name: namespace });
  const namespaceLabels = object && asObject(valueAt(object.body, 'metadata.labels'));
  return { namespace, labels: labelsOf(workload), namespaceLabels };
}

/** Policies do not apply to pods on the host's network. */
export function usesHostNetwork(workload: Resource): boolean {
  return valueAt(podTemplateOf(workload)?.value, 'spec.hostNetwork') === true;
}

/** How to open a port again. */
export function fixForPolicy(upgrade: Upgrade, policy: Resource, direction: 'Ingress' | 'Egress'): string {
  const isOwn = upgrade.new.resources.includes(policy);
  const keyFor = (...names: string[]): string | undefined =>
    isOwn ? valuesKeyFor(upgrade, policy, ...names.map((name) => `networkPolicy.${name}`)) : undefined;
  const [extra, toggle] = [keyFor(`extra${direction}`, direction.toLowerCase()), keyFor('enabled', 'create')];
  return `Allow it ${extra ? `in ${extra}` : 'with a NetworkPolicy of your own'} before you upgrade${toggle ? `, or set ${toggle} to false` : ''}.`;
}
