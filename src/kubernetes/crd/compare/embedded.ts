import { type Schema, propertyOf } from '../schema';

/** Fields that together mark a schema as a copy of one of Kubernetes' own types. */
const SIGNATURES: Record<string, readonly string[]> = {
  PodSpec: ['containers', 'restartPolicy', 'hostPID', 'readinessGates'],
  Container: ['stdinOnce', 'terminationMessagePolicy'],
  Volume: ['emptyDir', 'downwardAPI', 'flexVolume'],
  VolumeMount: ['mountPath', 'mountPropagation', 'subPathExpr'],
  PersistentVolumeClaimSpec: ['accessModes', 'volumeMode', 'dataSource'],
  PersistentVolumeClaimStatus: ['accessModes', 'capacity', 'phase'],
  Affinity: ['nodeAffinity', 'podAffinity', 'podAntiAffinity'],
  Toleration: ['effect', 'operator', 'tolerationSeconds'],
  TopologySpreadConstraint: ['maxSkew', 'topologyKey', 'whenUnsatisfiable'],
  SecurityContext: ['runAsNonRoot', 'seLinuxOptions', 'windowsOptions'],
  Probe: ['httpGet', 'tcpSocket', 'successThreshold'],
  Lifecycle: ['postStart', 'preStop'],
  EnvVarSource: ['fieldRef', 'resourceFieldRef', 'secretKeyRef'],
  EnvFromSource: ['configMapRef', 'secretRef', 'prefix'],
  ResourceRequirements: ['limits', 'requests'],
  KeySelector: ['key', 'name', 'optional'],
  LabelSelector: ['matchExpressions', 'matchLabels'],
  JobSpec: ['backoffLimit', 'completions', 'manualSelector'],
  ServiceSpec: ['clusterIP', 'externalTrafficPolicy', 'sessionAffinityConfig'],
};

/** Such a copy changes whenever the operator is built against a newer Kubernetes. */
export function isKubernetesType(schema: Schema): boolean {
  return Object.values(SIGNATURES).some((fields) => fields.every((name) => propertyOf(schema, name)));
}
