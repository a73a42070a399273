import { type JsonObject, asObject, objectsIn, sameJson } from '../../util/json';
import type { FieldPath } from '../../util/path';
import { type FeatureGate, type Server, isOn } from '../feature-gates';
import type { StructShape } from '../schema/shape';
import { visitStructs } from '../schema/walk';
import { containersIn } from './defaults';

/** By type and field: its gate, or the first minor version whose default settings keep it. Other servers drop it unread. */
const KEPT_SINCE: Record<string, Record<string, number | FeatureGate>> = {
  'core.PodSpec': {
    hostUsers: 33,
    resourceClaims: 34,
    resources: 34,
    schedulingGates: 27,
    hostnameOverride: 'HostnameOverride',
  },
  'core.Container': { resizePolicy: 33, restartPolicy: 29, restartPolicyRules: 'ContainerRestartRules' },
  'core.ResourceRequirements': { claims: 34 },
  'core.EnvVarSource': { fileKeyRef: 'EnvFiles' },
  'core.Lifecycle': { stopSignal: 'ContainerStopSignals' },
  'core.LifecycleHandler': { sleep: 30 },
  'core.PodSecurityContext': { supplementalGroupsPolicy: 33, seLinuxChangePolicy: 33 },
  'core.PodAffinityTerm': { matchLabelKeys: 31, mismatchLabelKeys: 31 },
  'core.TopologySpreadConstraint': { minDomains: 27, matchLabelKeys: 27, nodeAffinityPolicy: 26, nodeTaintsPolicy: 26 },
  'core.VolumeMount': { recursiveReadOnly: 31 },
  'core.VolumeProjection': {
    clusterTrustBundle: 'ClusterTrustBundleProjection',
    podCertificate: 'PodCertificateRequest',
  },
  'core.ServiceSpec': { trafficDistribution: 31 },
  'core.PersistentVolumeClaimSpec': { volumeAttributesClassName: 34 },
  'core.PersistentVolumeSpec': { volumeAttributesClassName: 34 },
  'core.CSIPersistentVolumeSource': { nodeExpandSecretRef: 27 },
  'apps.StatefulSetSpec': { ordinals: 27, persistentVolumeClaimRetentionPolicy: 27 },
  'apps.RollingUpdateStatefulSetStrategy': { maxUnavailable: 'MaxUnavailableStatefulSet' },
  'batch.JobSpec': {
    podFailurePolicy: 26,
    backoffLimitPerIndex: 29,
    maxFailedIndexes: 29,
    podReplacementPolicy: 29,
    successPolicy: 31,
    managedBy: 32,
  },
  'autoscaling.v2.MetricSpec': { containerResource: 27 },
  'autoscaling.v2.HPAScalingRules': { tolerance: 'HPAConfigurableTolerance' },
  'discovery.Endpoint': { deprecatedTopology: Infinity },
  'discovery.EndpointHints': { forNodes: 34 },
  'coordination.LeaseSpec': { preferredHolder: 'CoordinatedLeaderElection', strategy: 'CoordinatedLeaderElection' },
  'policy.PodDisruptionBudgetSpec': { unhealthyPodEvictionPolicy: 27 },
  'storage.CSIDriverSpec': { seLinuxMount: 27, nodeAllocatableUpdatePeriodSeconds: 'MutableCSINodeAllocatableCount' },
  'resource.DeviceClassSpec': { extendedResourceName: 'DRAExtendedResource' },
  'admissionregistration.ValidatingWebhook': { matchConditions: 28 },
  'admissionregistration.MutatingWebhook': { matchConditions: 28 },
};

/** Removes, in place, the fields that are in the schema while their feature is still off. */
export function dropDisabledFields(object: JsonObject, shape: StructShape, server: Server): void {
  const { minor } = server;
  const isKept = (since: number | FeatureGate): boolean =>
    typeof since === 'number' ? minor >= since : isOn(since, server);
  visitStructs(object, shape, ({ value, path, shape: { name } }) => {
    // A StatefulSet stores its claim templates as they are, and a CronJob all of its Job but the pod.
    if (path[1] === 'volumeClaimTemplates' || (path[1] === 'jobTemplate' && name === 'batch.JobSpec')) return;
    if (name === 'core.Container' && minor >= 34) dropContainerAlphas(value, path, server);
    for (const [field, since] of Object.entries(KEPT_SINCE[name] ?? {})) if (!isKept(since)) delete value[field];
    if (name === 'core.SecurityContext' && minor < 33 && value.procMount !== undefined) value.procMount = 'Default';
    if (name === 'core.PodSpec' && !isOn('ImageVolume', server)) dropImageVolumes(value);
  });
}

function dropContainerAlphas(container: JsonObject, path: FieldPath, server: Server): void {
  const isSidecar = path.at(-2) !== 'containers' && container.restartPolicy === 'Always';
  if (!isSidecar && !isOn('ContainerRestartRules', server)) delete container.restartPolicy;
  const onlySignals = sameJson(Object.keys(asObject(container.lifecycle)), ['stopSignal']);
  if (onlySignals && !isOn('ContainerStopSignals', server)) delete container.lifecycle;
}

/** These go as a whole, with their mounts. */
function dropImageVolumes(spec: JsonObject): void {
  const dropped = new Set(objectsIn(spec.volumes).flatMap(({ name, image }) => (image ? [name] : [])));
  if (dropped.size === 0) return;
  const keepOthers = (owner: JsonObject, list: string): void => {
    const others = objectsIn(owner[list]).filter(({ name }) => !dropped.has(name));
    owner[list] = others.length > 0 ? others : undefined;
  };
  keepOthers(spec, 'volumes');
  for (const container of containersIn(spec)) keepOthers(container, 'volumeMounts');
}
