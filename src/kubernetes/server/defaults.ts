import { type Json, type JsonObject, asArray, asObject, asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { parseImage } from '../image';
import type { StructShape } from '../schema/shape';
import { visitStructs } from '../schema/walk';
import { isExternallyReachable } from './service';

/** Values for the fields that are absent, or a function that sets them. */
type Defaults = JsonObject | ((value: JsonObject, minor: number) => void);

const FILE_MODE = { defaultMode: 0o644 };
const RBAC_GROUP = 'rbac.authorization.k8s.io';
const CONDITION = { status: 'True' };
const TCP = { protocol: 'TCP' };
const RBD = { pool: 'rbd', user: 'admin', keyring: '/etc/ceph/keyring' };
const SCALE_IO = { storageMode: 'ThinProvisioned', fsType: 'xfs' };
const MATCH_ALL = { matchPolicy: 'Equivalent', namespaceSelector: {}, objectSelector: {} };
const WEBHOOK = { ...MATCH_ALL, failurePolicy: 'Fail', timeoutSeconds: 10 };

const DEFAULTS: Record<string, Defaults> = {
  'core.PodSpec': podSpec,
  'core.Container': container,
  'core.ContainerPort': TCP,
  'core.Probe': { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
  'core.HTTPGetAction': { path: '/', scheme: 'HTTP' },
  'core.ObjectFieldSelector': { apiVersion: 'v1' },
  'core.Volume': (volume) => fill(volume, Object.keys(volume).every((key) => key === 'name') ? { emptyDir: {} } : {}),
  'core.ConfigMapVolumeSource': FILE_MODE,
  'core.SecretVolumeSource': FILE_MODE,
  'core.DownwardAPIVolumeSource': FILE_MODE,
  'core.ProjectedVolumeSource': FILE_MODE,
  'core.ServiceAccountTokenProjection': { expirationSeconds: 3600 },
  'core.AzureDiskVolumeSource': { cachingMode: 'ReadWrite', kind: 'Shared', fsType: 'ext4' },
  'core.ISCSIVolumeSource': { iscsiInterface: 'default' },
  'core.ISCSIPersistentVolumeSource': { iscsiInterface: 'default' },
  'core.RBDVolumeSource': RBD,
  'core.RBDPersistentVolumeSource': RBD,
  'core.ScaleIOVolumeSource': SCALE_IO,
  'core.ScaleIOPersistentVolumeSource': SCALE_IO,
  'core.Pod': pod,
  'core.ReplicationControllerSpec': (spec) =>
    fill(spec, { replicas: 1, selector: valueAt(spec, 'template.metadata.labels') }),
  'core.ServiceSpec': serviceSpec,
  'core.ServicePort': (port) => fill(port, { ...TCP, targetPort: port.port }),
  'core.EndpointPort': TCP,
  'core.Secret': secret,
  'core.PersistentVolumeClaim': claim,
  'core.PersistentVolumeClaimSpec': { volumeMode: 'Filesystem' },
  'core.PersistentVolumeSpec': { persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' },
  'core.LimitRangeItem': limitRangeItem,

  'apps.DeploymentSpec': { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 },
  'apps.DeploymentStrategy': rollingBy({ maxSurge: '25%', maxUnavailable: '25%' }),
  'apps.DaemonSetSpec': { revisionHistoryLimit: 10 },
  'apps.DaemonSetUpdateStrategy': rollingBy({ maxSurge: 0, maxUnavailable: 1 }),
  'apps.ReplicaSetSpec': { replicas: 1 },
  'apps.StatefulSetSpec': statefulSetSpec,
  'apps.StatefulSetUpdateStrategy': statefulSetStrategy,
  'apps.StatefulSetPersistentVolumeClaimRetentionPolicy': { whenDeleted: 'Retain', whenScaled: 'Retain' },
  'batch.Job': job,
  'batch.PodFailurePolicyOnPodConditionsPattern': (pattern, minor) => fill(pattern, minor >= 34 ? CONDITION : {}),
  'batch.CronJobSpec': {
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  },
  'autoscaling.HorizontalPodAutoscalerSpec': { minReplicas: 1 },
  'autoscaling.v2.HorizontalPodAutoscalerSpec': { minReplicas: 1 },

  'rbac.RoleRef': { apiGroup: RBAC_GROUP },
  'rbac.Subject': (subject) => {
    if (subject.kind === 'User' || subject.kind === 'Group') subject.apiGroup ||= RBAC_GROUP;
  },
  'networking.NetworkPolicyPort': TCP,
  'networking.NetworkPolicySpec': (spec) =>
    fill(spec, { policyTypes: spec.egress ? ['Ingress', 'Egress'] : ['Ingress'] }),
  'networking.IngressClassParametersReference': { scope: 'Cluster' },
  'discovery.EndpointPort': TCP,
  'storage.StorageClass': { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' },
  'storage.CSIDriverSpec': {
    attachRequired: true,
    podInfoOnMount: false,
    storageCapacity: false,
    fsGroupPolicy: 'ReadWriteOnceWithFSType',
    volumeLifecycleModes: ['Persistent'],
    requiresRepublish: false,
    seLinuxMount: false,
  },
  'scheduling.PriorityClass': { preemptionPolicy: 'PreemptLowerPriority' },
  'admissionregistration.ValidatingWebhook': WEBHOOK,
  'admissionregistration.MutatingWebhook': { ...WEBHOOK, reinvocationPolicy: 'Never' },
  'admissionregistration.RuleWithOperations': { scope: '*' },
  'admissionregistration.NamedRuleWithOperations': { scope: '*' },
  'admissionregistration.ServiceReference': { port: 443 },
  'admissionregistration.MatchResources': MATCH_ALL,
  'admissionregistration.ValidatingAdmissionPolicySpec': { failurePolicy: 'Fail' },
  'apiregistration.ServiceReference': { port: 443 },
  'flowcontrol.FlowSchemaSpec': (spec) => {
    spec.matchingPrecedence ||= 1000;
  },
  'flowcontrol.LimitedPriorityLevelConfiguration': { nominalConcurrencyShares: 30, lendablePercent: 0 },
  'flowcontrol.QueuingConfiguration': { handSize: 8, queues: 64, queueLengthLimit: 50 },
  'apiextensions.ServiceReference': { port: 443 },
  'apiextensions.CustomResourceDefinitionSpec': { conversion: { strategy: 'None' } },
  'apiextensions.CustomResourceDefinitionNames': (names) => {
    const kind = asString(names.kind);
    if (kind) fill(names, { singular: kind.toLowerCase(), listKind: `${kind}List` });
  },
  'resource.ExactDeviceRequest': deviceRequest,
  'resource.DeviceSubRequest': deviceRequest,
};

/** Sets, in place, what the server sets on a decoded object. */
export function applyDefaults(object: JsonObject, shape: StructShape, minor: number): void {
  visitStructs(object, shape, ({ value, shape: { name } }) => {
    const defaults = DEFAULTS[name];
    if (typeof defaults === 'function') defaults(value, minor);
    else if (defaults) fill(value, defaults);
  });
}

function fill(value: JsonObject, defaults: JsonObject): void {
  for (const [name, fallback] of Object.entries(defaults)) {
    if (value[name] === undefined && fallback !== undefined) value[name] = structuredClone(fallback);
  }
}

function fillBelow(value: JsonObject, name: string, defaults: JsonObject): void {
  fill(asObject((value[name] ??= {})), defaults);
}

function podSpec(spec: JsonObject, minor: number): void {
  // The old spelling is kept in step, which is why a removed serviceAccountName comes back.
  const account = spec.serviceAccountName ?? spec.serviceAccount;
  if (account) Object.assign(spec, { serviceAccountName: account, serviceAccount: account });
  fill(spec, {
    dnsPolicy: 'ClusterFirst',
    restartPolicy: 'Always',
    schedulerName: 'default-scheduler',
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  });
  if (minor < 28) exposeHostPorts(spec);
}

export function containersIn(spec: JsonObject): JsonObject[] {
  return [...objectsIn(spec.containers), ...objectsIn(spec.initContainers)];
}

function exposeHostPorts(spec: JsonObject): void {
  if (!spec.hostNetwork) return;
  for (const port of containersIn(spec).flatMap(({ ports }) => objectsIn(ports))) {
    fill(port, { hostPort: port.containerPort });
  }
}

function container(value: JsonObject): void {
  const { repository, tag, digest } = parseImage(asString(value.image) ?? '');
  const floats = repository !== '' && (tag === 'latest' || (tag === undefined && digest === undefined));
  fill(value, {
    imagePullPolicy: floats ? 'Always' : 'IfNotPresent',
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
  });
}

function pod(value: JsonObject): void {
  const spec = asObject(value.spec);
  fill(spec, { enableServiceLinks: true });
  exposeHostPorts(spec);
  for (const resources of containersIn(spec).map((item) => asObject(item.resources))) {
    if (resources.limits) resources.requests = { ...asObject(resources.limits), ...asObject(resources.requests) };
  }
}

function serviceSpec(spec: JsonObject, minor: number): void {
  fill(spec, { type: 'ClusterIP', sessionAffinity: 'None' });
  if (spec.sessionAffinity === 'None') delete spec.sessionAffinityConfig;
  if (
    spec.sessionAffinity === 'ClientIP' &&
    valueAt(spec, 'sessionAffinityConfig.clientIP.timeoutSeconds') === undefined
  ) {
    spec.sessionAffinityConfig = { clientIP: { timeoutSeconds: 10800 } };
  }
  if (isExternallyReachable(spec, minor)) fill(spec, { externalTrafficPolicy: 'Cluster' });
  if (spec.type !== 'ExternalName') fill(spec, { internalTrafficPolicy: 'Cluster' });
  else if (spec.internalTrafficPolicy === 'Cluster' || spec.internalTrafficPolicy === 'Local')
    delete spec.internalTrafficPolicy;
  if (spec.type === 'LoadBalancer') fill(spec, { allocateLoadBalancerNodePorts: true });
}

function secret(value: JsonObject): void {
  fill(value, { type: 'Opaque' });
  const encode = (text: Json | undefined): string => Buffer.from(asString(text) ?? '').toString('base64');
  const written = Object.entries(asObject(value.stringData)).map(([key, text]): [string, Json] => [key, encode(text)]);
  if (written.length > 0) value.data = { ...asObject(value.data), ...Object.fromEntries(written) };
  delete value.stringData;
}

function claim(value: JsonObject): void {
  fillBelow(value, 'status', { phase: 'Pending' });
}

function limitRangeItem(item: JsonObject): void {
  if (item.type !== 'Container') return;
  if (item.max) item.default = { ...asObject(item.max), ...asObject(item.default) };
  if (item.default ?? item.min) {
    item.defaultRequest = { ...asObject(item.min), ...asObject(item.default), ...asObject(item.defaultRequest) };
  }
}

function rollingBy(rollingUpdate: JsonObject): Defaults {
  return (strategy) => {
    fill(strategy, { type: 'RollingUpdate' });
    if (strategy.type === 'RollingUpdate') fillBelow(strategy, 'rollingUpdate', rollingUpdate);
  };
}

function statefulSetSpec(spec: JsonObject, minor: number): void {
  fill(spec, { replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: 'OrderedReady' });
  if (minor >= 27) fill(spec, { persistentVolumeClaimRetentionPolicy: {} });
  for (const template of asArray(spec.volumeClaimTemplates)) {
    Object.assign(asObject(template), { apiVersion: 'v1', kind: 'PersistentVolumeClaim' });
  }
}

function statefulSetStrategy(strategy: JsonObject): void {
  if (!strategy.type) fill(strategy, { type: 'RollingUpdate', rollingUpdate: {} });
  if (strategy.type === 'RollingUpdate' && strategy.rollingUpdate)
    fillBelow(strategy, 'rollingUpdate', { partition: 0 });
}

function job(value: JsonObject, minor: number): void {
  const spec = asObject(value.spec);
  if (spec.parallelism === undefined) fill(spec, { completions: 1, parallelism: 1 });
  fill(spec, {
    backoffLimit: spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1,
    completionMode: 'NonIndexed',
    manualSelector: minor >= 29 ? false : undefined,
    suspend: false,
    podReplacementPolicy: spec.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
  });
  // A CronJob's template gets this default only since 1.34.
  for (const rule of objectsIn(valueAt(spec, 'podFailurePolicy.rules'))) {
    for (const pattern of objectsIn(rule.onPodConditions)) fill(pattern, CONDITION);
  }
}

function deviceRequest(request: JsonObject): void {
  fill(request, { allocationMode: 'ExactCount' });
  if (request.allocationMode === 'ExactCount') fill(request, { count: 1 });
}
