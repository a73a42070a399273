// ResourceQuota admission: which pods a quota covers, what it demands of them, and what each object counts for.
import { type Resource, groupKindOf, groupOf } from '../../model/resource';
import { type JsonObject, asObject, asString, objectsIn, stringsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { meets } from '../label-selector';
import { guessedApi } from '../served-apis';
import { type Fault, type Pod, containersOfPod, describeContainer } from './pod';
import { type Amounts, ONE, amountsIn, hasOwnResources, limitsOf, requestsOf } from './resources';

const COMPUTE = ['cpu', 'memory'];

const SCOPES: Record<string, (pod: Pod) => boolean> = {
  Terminating: ({ spec }) => spec.activeDeadlineSeconds !== undefined,
  NotTerminating: ({ spec }) => spec.activeDeadlineSeconds === undefined,
  BestEffort: isBestEffort,
  NotBestEffort: (pod) => !isBestEffort(pod),
  CrossNamespacePodAffinity: looksAtOtherNamespaces,
};

export function hardLimitsOf(quota: Resource): Amounts {
  return amountsIn(valueAt(quota.body, 'spec.hard'));
}

function scopesOf({ body }: Resource): JsonObject[] {
  const plain = stringsIn(valueAt(body, 'spec.scopes')).map((scopeName) => ({ scopeName, operator: 'Exists' }));
  return [...plain, ...objectsIn(valueAt(body, 'spec.scopeSelector.matchExpressions'))];
}

export function isScoped(quota: Resource): boolean {
  return scopesOf(quota).length > 0;
}

export function covers(quota: Resource, pod: Pod): boolean {
  return scopesOf(quota).every(({ scopeName, operator, values }) => {
    if (scopeName !== 'PriorityClass') return SCOPES[asString(scopeName) ?? '']?.(pod) ?? false;
    const requirement = { key: 'name', operator: asString(operator) ?? '', values: stringsIn(values) };
    return meets({ name: pod.spec.priorityClassName || undefined }, requirement);
  });
}

/** A quota on CPU or memory refuses a pod unless each of its containers says how much it takes. */
export function unstatedResources(pod: Pod, quota: Resource): Fault[] {
  if (!covers(quota, pod) || hasOwnResources(pod)) return [];
  const demanded = [...hardLimitsOf(quota).keys()]
    .map((name) => (name.includes('.') ? name : `requests.${name}`))
    .filter((name) => /^(?:requests|limits)\.(?:cpu|memory)$/.test(name));
  return containersOfPod(pod).flatMap((container) =>
    [...new Set(demanded)]
      .filter((name) => valueAt(container.value, `resources.${name}`) === undefined)
      .map((name) => {
        const says = `${describeContainer(container)} sets no ${name}`;
        return { id: says, path: [...container.path, 'resources', ...name.split('.')], says };
      }),
  );
}

/** What one pod counts for, under each name that a quota may use. */
export function podUsage(pod: Pod): Amounts {
  const requests = [...requestsOf(pod)].flatMap(([name, amount]) => {
    const names = name === 'pods' ? [name, 'count/pods'] : [name, `requests.${name}`];
    return names.map((each) => [each, amount] as const);
  });
  const limits = [...limitsOf(pod)].filter(([name]) => [...COMPUTE, 'ephemeral-storage'].includes(name));
  return new Map([...requests, ...limits.map(([name, amount]) => [`limits.${name}`, amount] as const)]);
}

const COUNTED_BY_PLURAL = ['ConfigMap', 'Secret', 'Service', 'PersistentVolumeClaim', 'ReplicationController'];

/** What any other object counts for. */
export function objectUsage(object: Pick<Resource, 'apiVersion' | 'kind' | 'body'>): Amounts {
  const [{ plural }, group, kind] = [
    guessedApi(object.apiVersion, object.kind),
    groupOf(object.apiVersion),
    groupKindOf(object),
  ];
  const usage = new Map([[`count/${plural}${group && `.${group}`}`, ONE]]);
  if (COUNTED_BY_PLURAL.includes(kind)) usage.set(plural, ONE);
  if (kind === 'Service') {
    const { type, ports, allocateLoadBalancerNodePorts } = asObject(object.body.spec);
    const exposed = type === 'NodePort' || type === 'LoadBalancer' ? objectsIn(ports) : [];
    const nodePorts = exposed.filter(({ nodePort }) => nodePort || allocateLoadBalancerNodePorts !== false);
    usage.set('services.nodeports', BigInt(nodePorts.length) * ONE);
    if (type === 'LoadBalancer') usage.set('services.loadbalancers', ONE);
  }
  if (kind === 'PersistentVolumeClaim') {
    const size = amountsIn(valueAt(object.body, 'spec.resources.requests')).get('storage') ?? 0n;
    const storageClass = asString(valueAt(object.body, 'spec.storageClassName'));
    for (const prefix of ['', ...(storageClass ? [`${storageClass}.storageclass.storage.k8s.io/`] : [])])
      usage.set(`${prefix}requests.storage`, size).set(`${prefix}${plural}`, ONE);
  }
  return usage;
}

function isBestEffort(pod: Pod): boolean {
  const holders = hasOwnResources(pod) ? [pod.spec] : containersOfPod(pod).map(({ value }) => value);
  const lists = holders.flatMap((holder) => Object.values(asObject(holder.resources))).map(amountsIn);
  return !lists.some((amounts) => COMPUTE.some((name) => amounts.get(name)));
}

function looksAtOtherNamespaces({ spec }: Pod): boolean {
  const { podAffinity, podAntiAffinity } = asObject(spec.affinity);
  return [podAffinity, podAntiAffinity]
    .flatMap((affinity) => Object.values(asObject(affinity)).flatMap(objectsIn))
    .map((term) => asObject(term.podAffinityTerm ?? term))
    .some(({ namespaces, namespaceSelector }) => stringsIn(namespaces).length > 0 || namespaceSelector !== undefined);
}
