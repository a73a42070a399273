// Which of the release's webhooks are in force at a moment, and which pods answer them.
import { lookUp } from '../../../analysis/lookup';
import { workloadsBehind } from '../../../analysis/network/endpoints';
import { apiOf } from '../../../analysis/rights';
import { labelsOf } from '../../../analysis/selectors';
import { objectAt, shippedObject } from '../../../analysis/sequence';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { runsOnce } from '../../../analysis/sequence/stages';
import { requirementsOf } from '../../../kubernetes/label-selector';
import { type AdmissionRequest, type Webhook, mayDeclareWebhooks, webhooksOf } from '../../../kubernetes/webhooks';
import type { Query } from '../../../model/cluster';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import { type Upgrade, objectsOf } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import { asObject } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { valueAt } from '../../../util/path';

/** Before the first step, and after the last. */
export const [START, END] = [0, Infinity];

const ownersOf = memoize(({ old, new: next }: Upgrade) =>
  uniqueBy([...objectsOf(next), ...objectsOf(old)].filter(mayDeclareWebhooks), keyOf),
);

const declaredBy = memoize(webhooksOf);

/** The object with the random output that the comparison leaves out, as a generated CA is. */
export function asRendered(upgrade: Upgrade, object: Resource): Resource {
  const isNew = !object.live && shippedObject(upgrade, object) === object;
  return (isNew ? upgrade.evidence.asRendered?.get(keyOf(object)) : undefined) ?? object;
}

export function webhooksAt(upgrade: Upgrade, moment: number): Webhook[] {
  return ownersOf(upgrade).flatMap((name) => {
    const owner = objectAt(upgrade, moment, name);
    return owner ? declaredBy(asRendered(upgrade, owner)) : [];
  });
}

/** The webhook as it was before the upgrade, perhaps in a configuration of another name. */
export function formerOf(upgrade: Upgrade, { name, owner }: Webhook): Webhook | undefined {
  const alike = webhooksAt(upgrade, START).filter((old) => old.name === name && old.owner.kind === owner.kind);
  return alike.find((old) => old.owner.name === owner.name) ?? alike[0];
}

export function serviceAt(upgrade: Upgrade, moment: number, { service }: Webhook): Resource | undefined {
  const isTheReleases =
    shippedObject(upgrade, service) ??
    upgrade.old.resources.find((old) => keyOf(old) === keyOf({ apiVersion: 'v1', ...service }));
  return isTheReleases ? objectAt(upgrade, moment, service) : lookUp(upgrade, service).object;
}

/** The workloads among `objects` whose pods a Service sends to. */
export function serversOf(service: Resource | undefined, objects: readonly Resource[]): Resource[] {
  return service ? workloadsBehind(service, objects).filter((one) => !runsOnce(one) && one.kind !== 'CronJob') : [];
}

/** Whether the upgrade takes all the pods of these workloads away before any new one is ready. */
export function stopsAllPods(upgrade: Upgrade, servers: readonly Resource[]): boolean {
  return rolloutsOf(upgrade)
    .filter(({ workload }) => servers.includes(workload))
    .every(
      ({ workload, pods, maxUnavailable, replicas }) =>
        pods === 'rolled' && workload.kind !== 'DaemonSet' && maxUnavailable >= replicas,
    );
}

/** The request that writes an object, or one of a workload's pods. */
export function requestFor(
  upgrade: Upgrade,
  operation: AdmissionRequest['operation'],
  object: Resource,
  as: 'itself' | 'pod',
): AdmissionRequest | undefined {
  const api = apiOf(upgrade, as === 'pod' ? { apiVersion: 'v1', kind: 'Pod' } : object);
  if (!api) return undefined;
  const own = asObject(valueAt(object.head ?? object.body, 'metadata.labels'));
  const stamped = upgrade.engine.helmRelease ? { 'app.kubernetes.io/managed-by': 'Helm', ...own } : own;
  const name = object.kind === 'Namespace' ? object.name : object.namespace;
  return {
    operation,
    api: as === 'pod' ? api : { ...api, apiVersion: object.apiVersion },
    labels: as === 'pod' ? labelsOf(object) : stamped,
    namespaceLabels: name === undefined ? undefined : labelsOfNamespace(upgrade, name),
  };
}

function labelsOfNamespace(upgrade: Upgrade, name: string): AdmissionRequest['namespaceLabels'] {
  const query = { kind: 'Namespace', name };
  const known = [lookUp(upgrade, query).object, shippedObject(upgrade, query)].flatMap((one) => one ?? []);
  const labels = Object.fromEntries(known.flatMap((namespace) => Object.entries(labelsOf(namespace))));
  return { labels: { ...labels, 'kubernetes.io/metadata.name': name }, areKnown: known.length > 0 };
}

/** The Services of the webhooks that can fail a request, and the Namespaces that they may select. */
export function webhookNeeds(upgrade: Upgrade): Query[] {
  return webhooksAt(upgrade, END)
    .filter(({ failsClosed }) => failsClosed)
    .flatMap(({ service, entry }) => {
      const selects = requirementsOf(entry.namespaceSelector).some(({ key }) => key !== 'kubernetes.io/metadata.name');
      const namespaces = selects ? [service.namespace, upgrade.namespace] : [];
      return [service, ...namespaces.map((name) => ({ kind: 'Namespace', name }))];
    });
}

/** `webhook check.example.com`, `the conversion webhook of carts.example.com`. */
export function describeWebhook({ type, name, owner }: Webhook): string {
  if (type === 'admission') return `webhook ${name}`;
  return type === 'conversion' ? `the conversion webhook of ${name}` : describeResource(owner);
}

/** What it means that the calls fail. */
export function harmOf({ type, name, failsClosed }: Webhook): string {
  if (type === 'conversion') return `its objects cannot be read or written in any but their stored version`;
  if (type === 'aggregation') return `API ${name} is down, which also holds up the deletion of namespaces`;
  return failsClosed ? 'the server refuses every request that it covers' : 'it is silently skipped';
}
