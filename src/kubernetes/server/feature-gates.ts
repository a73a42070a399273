import type { JsonObject } from '../../model/json';
import type { StructShape } from '../schema/shape';
import { visitStructs } from '../schema/walk';

const NOT_YET = 35;

/** By type and field: the first minor version whose default settings keep the field. Earlier ones drop it unread. */
const KEPT_SINCE: Record<string, Record<string, number>> = {
  'core.PodSpec': { hostUsers: 33, resourceClaims: 34, resources: 34, schedulingGates: 27, hostnameOverride: NOT_YET },
  'core.Container': { resizePolicy: 33, restartPolicy: 29, restartPolicyRules: NOT_YET },
  'core.ResourceRequirements': { claims: 34 },
  'core.EnvVarSource': { fileKeyRef: NOT_YET },
  'core.Lifecycle': { stopSignal: NOT_YET },
  'core.LifecycleHandler': { sleep: 30 },
  'core.SecurityContext': { procMount: 33 },
  'core.PodSecurityContext': { supplementalGroupsPolicy: 33, seLinuxChangePolicy: 33 },
  'core.PodAffinityTerm': { matchLabelKeys: 31, mismatchLabelKeys: 31 },
  'core.TopologySpreadConstraint': { minDomains: 27, matchLabelKeys: 27, nodeAffinityPolicy: 26, nodeTaintsPolicy: 26 },
  'core.Volume': { image: NOT_YET },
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
  'autoscaling.v2.HPAScalingRules': { tolerance: NOT_YET },
  'policy.PodDisruptionBudgetSpec': { unhealthyPodEvictionPolicy: 27 },
  'storage.CSIDriverSpec': { seLinuxMount: 27, nodeAllocatableUpdatePeriodSeconds: 34 },
  'admissionregistration.ValidatingWebhook': { matchConditions: 28 },
  'admissionregistration.MutatingWebhook': { matchConditions: 28 },
};

/** Removes, in place, the fields that are in the schema while their feature is still off. */
export function dropDisabledFields(object: JsonObject, shape: StructShape, minor: number): void {
  visitStructs(object, shape, ({ value, shape: { name } }) => {
    for (const [field, since] of Object.entries(KEPT_SINCE[name] ?? {})) if (minor < since) delete value[field];
  });
}
