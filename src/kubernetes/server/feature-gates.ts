import { type JsonObject, asObject, objectsIn, sameJson } from '../../util/json';
import type { FieldPath } from '../../util/path';
import type { StructShape } from '../schema/shape';
import { visitStructs } from '../schema/walk';
import { containersIn } from './defaults';

const NOT_YET = 35;

/** By type and field: the first minor version whose default settings keep the field. Earlier ones drop it unread. */
const KEPT_SINCE: Record<string, Record<string, number>> = {
  'core.PodSpec': { hostUsers: 33, resourceClaims: 34, resources: 34, schedulingGates: 27, hostnameOverride: NOT_YET },
  'core.Container': { resizePolicy: 33, restartPolicy: 29, restartPolicyRules: NOT_YET },
  'core.ResourceRequirements': { claims: 34 },
  'core.EnvVarSource': { fileKeyRef: NOT_YET },
  'core.Lifecycle': { stopSignal: NOT_YET },
  'core.LifecycleHandler': { sleep: 30 },
  'core.PodSecurityContext': { supplementalGroupsPolicy: 33, seLinuxChangePolicy: 33 },
  'core.PodAffinityTerm': { matchLabelKeys: 31, mismatchLabelKeys: 31 },
  'core.TopologySpreadConstraint': { minDomains: 27, matchLabelKeys: 27, nodeAffinityPolicy: 26, nodeTaintsPolicy: 26 },
  'core.VolumeMount': { recursiveReadOnly: 31 },
  'core.VolumeProjection': { clusterTrustBundle: NOT_YET, podCertificate: NOT_YET },
  'core.ServiceSpec': { trafficDistribution: 31 },
  'core.PersistentVolumeClaimSpec': { volumeAttributesClassName: 34 },
  'core.PersistentVolumeSpec': { volumeAttributesClassName: 34 },
  'core.CSIPersistentVolumeSource': { nodeExpandSecretRef: 27 },
  'apps.StatefulSetSpec': { ordinals: 27, persistentVolumeClaimRetentionPolicy: 27 },
  'apps.RollingUpdateStatefulSetStrategy': { maxUnavailable: NOT_YET },
  'batch.JobSpec': {
    podFailurePolicy: 26,
    backoffLimitPerIndex: 29,
    maxFailedIndexes: 29,
    podReplacementPolicy: 29,
    successPolicy: 31,
    managedBy: 32,
  },
  'autoscaling.v2.MetricSpec': { containerResource: 27 },
  'autoscaling.v2.HPAScalingRules': { tolerance: NOT_YET },
  'discovery.Endpoint': { deprecatedTopology: Infinity },
  'discovery.EndpointHints': { forNodes: 34 },
  'coordination.LeaseSpec': { preferredHolder: NOT_YET, strategy: NOT_YET },
  'policy.PodDisruptionBudgetSpec': { unhealthyPodEvictionPolicy: 27 },
  'storage.CSIDriverSpec': { seLinuxMount: 27, nodeAllocatableUpdatePeriodSeconds: NOT_YET },
  'resource.DeviceClassSpec': { extendedResourceName: NOT_YET },
  'admissionregistration.ValidatingWebhook': { matchConditions: 28 },
  'admissionregistration.MutatingWebhook': { matchConditions: 28 },
};

/** Removes, in place, the fields that are in the schema while their feature is still off. */
export function dropDisabledFields(object: JsonObject, shape: StructShape, minor: number): void {
  visitStructs(object, shape, ({ value, path, shape: { name } }) => {
    // A StatefulSet stores its claim templates as they are, and a CronJob all of its Job but the pod.
    if (path[1] === 'volumeClaimTemplates' || (path[1] === 'jobTemplate' && name === 'batch.JobSpec')) return;
    if (name === 'core.Container' && minor === 34) dropContainerAlphas(value, path);
    for (const [field, since] of Object.entries(KEPT_SINCE[name] ?? {})) if (minor < since) delete value[field];
    if (name === 'core.SecurityContext' && minor < 33 && value.procMount !== undefined) value.procMount = 'Default';
    if (name === 'core.PodSpec' && minor < NOT_YET) dropImageVolumes(value);
  });
}

function dropContainerAlphas(container: JsonObject, path: FieldPath): void {
  if (path.at(-2) === 'containers' || container.restartPolicy !== 'Always') delete container.restartPolicy;
  if (sameJson(Object.keys(asObject(container.lifecycle)), ['stopSignal'])) delete container.lifecycle;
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
