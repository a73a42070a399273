import type { FeatureGates } from '../model/cluster';

const NEVER = Infinity;

/** The gates that the model knows, each with the first minor version that has it on by default. */
const ON_SINCE = {
  ClusterTrustBundleProjection: 37,
  ContainerRestartRules: 35,
  ContainerStopSignals: NEVER,
  CoordinatedLeaderElection: NEVER,
  DRAExtendedResource: 36,
  EnvFiles: 35,
  HPAConfigurableTolerance: 35,
  HPAScaleToZero: NEVER,
  HostnameOverride: 35,
  ImageVolume: 35,
  MaxUnavailableStatefulSet: 35,
  MutableCSINodeAllocatableCount: 35,
  MutablePVNodeAffinity: NEVER,
  MutablePodResourcesForSuspendedJobs: 36,
  PodCertificateRequest: 37,
  RelaxedServiceNameValidation: 36,
  StrictIPCIDRValidation: 36,
  TaintTolerationComparisonOperators: NEVER,
} satisfies Record<string, number>;

export type FeatureGate = keyof typeof ON_SINCE;

/** An API server: its version, and the gates that it was started with. */
export interface Server {
  readonly minor: number;
  readonly featureGates?: FeatureGates;
}

export function isOn(gate: FeatureGate, { minor, featureGates }: Server): boolean {
  return featureGates?.[gate] ?? minor >= ON_SINCE[gate];
}
