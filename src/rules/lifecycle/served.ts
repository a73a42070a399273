import { isBuiltInGroup } from '../../kubernetes/discovery';
import { type Resource, groupOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { groupBy, unique } from '../../util/collections';
import { memoize } from '../../util/memoize';

const apisByKind = memoize(({ cluster }: Upgrade) => groupBy(cluster.apis, ({ kind }) => kind));

export function isServed(upgrade: Upgrade, { apiVersion, kind }: Resource): boolean {
  return (apisByKind(upgrade).get(kind) ?? []).some((api) => api.apiVersion === apiVersion);
}

/** The served versions of an object's kind. Built-in kinds have moved between groups, as Ingress did. */
export function replacementsFor(upgrade: Upgrade, { apiVersion, kind }: Resource): string[] {
  const group = groupOf(apiVersion);
  const isKin = (other: string): boolean => other === group || (isBuiltInGroup(other) && isBuiltInGroup(group));
  const versions = (apisByKind(upgrade).get(kind) ?? []).map((api) => api.apiVersion);
  return unique(versions.filter((version) => isKin(groupOf(version))));
}

export function absenceOf(upgrade: Upgrade, resource: Resource): string {
  const server = isBuiltInGroup(groupOf(resource.apiVersion))
    ? `Kubernetes ${upgrade.cluster.kubeVersion}`
    : 'the cluster';
  const replacements = replacementsFor(upgrade, resource);
  const instead = replacements.length > 0 ? `only in ${listOf(replacements)}` : 'or in any other version';
  return `${server} does not serve ${resource.kind} in ${resource.apiVersion}, ${instead}`;
}
