import { type Requirement, describeRequirement, meetsAll, requirementsOf } from '../kubernetes/label-selector';
import { type Part, partsAt, podTemplateOf } from '../kubernetes/pods';
import { type Resource, isCrd } from '../model/resource';
import { groupBy } from '../util/collections';
import { type JsonObject, asObject, asString, isObject, stringsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { type FieldPath, valueAt } from '../util/path';

/** A field that picks objects by their labels. In its paths, `[]` stands for each item of a list. */
interface SelectingField {
  readonly kinds: readonly string[];
  readonly path: string;
  /** `Pod` stands for every workload, by the labels of its pods. */
  readonly selects: string;
  /** The field beside it that widens the search beyond the object's own namespace. */
  readonly namespaces?: string;
  /** Where the object names ports of what it selects. */
  readonly ports?: string;
}

const PROMETHEUS = ['Prometheus', 'PrometheusAgent'];
const ISTIO_POLICIES = ['AuthorizationPolicy', 'PeerAuthentication', 'RequestAuthentication', 'Telemetry', 'Gateway'];

const SELECTING_FIELDS: readonly SelectingField[] = [
  { kinds: ['Service'], path: 'spec.selector', selects: 'Pod', ports: 'spec.ports[].targetPort' },
  { kinds: ['PodDisruptionBudget', ...ISTIO_POLICIES], path: 'spec.selector', selects: 'Pod' },
  { kinds: ['NetworkPolicy'], path: 'spec.podSelector', selects: 'Pod', ports: 'spec.ingress[].ports[].port' },
  {
    kinds: ['NetworkPolicy'],
    path: 'spec.ingress[].from[].podSelector',
    selects: 'Pod',
    namespaces: 'namespaceSelector',
  },
  { kinds: ['NetworkPolicy'], path: 'spec.egress[].to[].podSelector', selects: 'Pod', namespaces: 'namespaceSelector' },
  { kinds: ['CiliumNetworkPolicy'], path: 'spec.endpointSelector', selects: 'Pod' },
  { kinds: ['Sidecar', 'EnvoyFilter'], path: 'spec.workloadSelector.labels', selects: 'Pod' },
  {
    kinds: ['ServiceMonitor', 'VMServiceScrape'],
    path: 'spec.selector',
    selects: 'Service',
    namespaces: 'namespaceSelector',
    ports: 'spec.endpoints[].port',
  },
  {
    kinds: ['PodMonitor', 'VMPodScrape'],
    path: 'spec.selector',
    selects: 'Pod',
    namespaces: 'namespaceSelector',
    ports: 'spec.podMetricsEndpoints[].port',
  },
  { kinds: ['PodMonitoring'], path: 'spec.selector', selects: 'Pod', ports: 'spec.endpoints[].port' },
  {
    kinds: PROMETHEUS,
    path: 'spec.serviceMonitorSelector',
    selects: 'ServiceMonitor',
    namespaces: 'serviceMonitorNamespaceSelector',
  },
  {
    kinds: PROMETHEUS,
    path: 'spec.podMonitorSelector',
    selects: 'PodMonitor',
    namespaces: 'podMonitorNamespaceSelector',
  },
  {
    kinds: ['Prometheus', 'ThanosRuler'],
    path: 'spec.ruleSelector',
    selects: 'PrometheusRule',
    namespaces: 'ruleNamespaceSelector',
  },
  {
    kinds: ['Deployment', 'StatefulSet', 'DaemonSet'],
    path: 'spec.template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[].labelSelector',
    selects: 'Pod',
    namespaces: 'namespaces',
  },
];

export interface Selection {
  readonly path: FieldPath;
  readonly selects: string;
  readonly requirements: readonly Requirement[];
  /** Absent where it may be any. */
  readonly namespaces?: readonly string[];
  readonly ports: readonly { readonly path: FieldPath; readonly port: string | number }[];
}

export function selectionsOf(source: Resource): Selection[] {
  return SELECTING_FIELDS.filter(({ kinds }) => kinds.includes(source.kind)).flatMap((field) => {
    const ports = (field.ports ? pathsMatching(source, field.ports) : []).flatMap((path) => {
      const port = valueAt(source.body, path);
      return typeof port === 'string' || typeof port === 'number' ? [{ path, port }] : [];
    });
    return pathsMatching(source, field.path).map((path) => ({
      path,
      selects: field.selects,
      requirements: requirementsOf(valueAt(source.body, path)),
      namespaces: namespacesOf(source, field.namespaces ? [...path.slice(0, -1), field.namespaces] : undefined),
      ports,
    }));
  });
}

function pathsMatching({ body }: Resource, pattern: string): FieldPath[] {
  const lists = pattern.split('[].').map((path) => path.split('.'));
  const last = lists.pop() ?? [];
  const root: Part[] = [{ value: body, path: [] }];
  const parents = lists.reduce((parts, list) => parts.flatMap((part) => partsAt(part, list)), root);
  return parents.filter(({ value }) => valueAt(value, last) !== undefined).map(({ path }) => [...path, ...last]);
}

/** A Namespace's labels are unknown here but for its name, so a selector on others may reach any. */
function namespacesOf(source: Resource, path: FieldPath | undefined): readonly string[] | undefined {
  const scope = path && valueAt(source.body, path);
  const { any, matchNames } = asObject(scope);
  const listed = [...stringsIn(scope), ...stringsIn(matchNames)];
  if (any === true) return undefined;
  if (listed.length > 0) return listed;
  // Monitors list names, and look in their own namespace when they list none.
  const isLabelSelector = isObject(scope) && !/(Monitor|Scrape)$/.test(source.kind);
  if (!isLabelSelector) return [source.namespace ?? ''];
  return requirementsOf(scope).find(({ key, operator }) => key === 'kubernetes.io/metadata.name' && operator === 'In')
    ?.values;
}

/** Each object is filed under its kind, and under its kind with each of its labels. */
const labelIndexOf = memoize((objects: readonly Resource[]) => {
  const entries = objects.flatMap((object) => {
    const kind = podTemplateOf(object) ? 'Pod' : object.kind;
    const labels = isCrd(object) ? [] : Object.entries(labelsOf(object));
    return [kind, ...labels.map(([key, value]) => `${kind} ${key}=${asString(value)}`)].map((key) => ({ key, object }));
  });
  return groupBy(entries, ({ key }) => key);
});

export function matchesIn(
  objects: readonly Resource[],
  { selects, namespaces, requirements }: Pick<Selection, 'selects' | 'namespaces' | 'requirements'>,
): Resource[] {
  const equalities = requirements.filter(({ operator, values }) => operator === 'In' && values.length === 1);
  const keys = [selects, ...equalities.map((equality) => `${selects} ${describeRequirement(equality)}`)];
  const [fewest = []] = keys.map((key) => labelIndexOf(objects).get(key) ?? []).sort((a, b) => a.length - b.length);
  return fewest
    .map(({ object }) => object)
    .filter(
      (object) => (namespaces?.includes(object.namespace ?? '') ?? true) && meetsAll(labelsOf(object), requirements),
    );
}

/** The labels by which an object is selected: for a workload, those of its pods. */
export function labelsOf(object: Resource): JsonObject {
  return asObject(valueAt(podTemplateOf(object)?.value ?? object.body, 'metadata.labels'));
}
