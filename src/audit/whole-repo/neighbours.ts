// What an upgrade does that other releases can notice, as names to look for in their values and templates.
import { isIngress, routesOf } from '../../analysis/network/ingress-routes';
import { isService, portsOf } from '../../analysis/network/ports';
import type { Deployable } from '../../gitops/deployable';
import { dataOf } from '../../kubernetes/keyed-data';
import { podTemplateOf } from '../../kubernetes/pods';
import { type ResourcePair, changesOf } from '../../model/changes';
import { type Resource, sameText } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { sameJson } from '../../util/json';
import { valueAt } from '../../util/path';
import { type Wanted, chartNameOf, chartsThatMention, hasChart } from './mentions';

/** Objects of these kinds act on the pods and routes of others in their namespace, without naming them. */
const ACTS_ON_NEIGHBOURS = /^(?:NetworkPolicy|ResourceQuota|LimitRange|PodDisruptionBudget)$/;

/** Those of `others` whose rendered objects the upgrade may break, or clash with. */
export async function chartsAffectedBy(
  upgrade: Upgrade,
  deployable: Deployable,
  others: readonly Deployable[],
): Promise<Deployable[]> {
  const { added, removed, kept } = changesOf(upgrade);
  const changed = kept.filter(({ old, new: next }) => !sameText(old, next));
  const withdrawn = [...removed, ...changed.filter(withdraws).map(({ old }) => old)];
  const policies = [...added, ...changed.filter(changesSpec).map((pair) => pair.new)].filter(({ kind }) =>
    ACTS_ON_NEIGHBOURS.test(kind),
  );
  const had = new Set(upgrade.old.resources.filter(isIngress).flatMap(routeKeysOf));
  const hosts = upgrade.new.resources
    .filter((object) => isIngress(object) && routeKeysOf(object).some((key) => !had.has(key)))
    .flatMap(routesOf)
    .flatMap(({ host }) => host || []);
  if (withdrawn.length + policies.length + hosts.length === 0) return [];

  const wanted: Wanted[] = [
    ...withdrawn,
    // Others may build a name from the release's.
    ...(withdrawn.length > 0 && hasChart(deployable)
      ? [{ name: upgrade.releaseName, namespace: upgrade.namespace }]
      : []),
    ...(policies.length > 0 ? upgrade.new.resources.filter(isService) : []),
    // A host may be made from a release's name and a domain.
    ...hosts.flatMap((host) => [{ name: host }, { name: host.replace(/\..*/, '') }]),
  ];
  const hasDefaultHost = hosts.some(
    (host) => !JSON.stringify(upgrade.new.values.merged).includes(host.replace(/^[^.]*/, '')),
  );
  const isAffected = (other: Deployable): boolean =>
    (hasDefaultHost && hasChart(deployable) && chartNameOf(other) === chartNameOf(deployable)) ||
    (!hasChart(deployable) && policies.some(({ namespace }) => namespace === other.namespace));
  return [...(await chartsThatMention(others, wanted)), ...others.filter(hasChart).filter(isAffected)];
}

function routeKeysOf(ingress: Resource): string[] {
  return routesOf(ingress).map(({ host, path }) =>
    JSON.stringify([host, path, valueAt(ingress.body, 'spec.ingressClassName')]),
  );
}

function changesSpec({ old, new: next }: ResourcePair): boolean {
  return ACTS_ON_NEIGHBOURS.test(old.kind) && !sameJson(old.body.spec, next.body.spec);
}

/** Whether an object that stays loses a key, a port or its selector. */
function withdraws({ old, new: next }: ResourcePair): boolean {
  const differs = (read: (object: Resource) => unknown): boolean =>
    JSON.stringify(read(old)) !== JSON.stringify(read(next));
  if (old.kind === 'Secret' || old.kind === 'ConfigMap') {
    const keys = dataOf(next);
    return [...dataOf(old).keys()].some((key) => !keys.has(key));
  }
  if (old.kind === 'IngressClass') return differs(({ body }) => valueAt(body, 'metadata.annotations'));
  if (isService(old)) return differs(portsOf) || differs(({ body }) => valueAt(body, 'spec.selector'));
  return (
    podTemplateOf(old) !== undefined && (differs(portsOf) || differs(({ body }) => valueAt(body, 'spec.selector')))
  );
}
