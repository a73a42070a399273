// OpenAPI does not tell `string` from `*string` in an optional field, yet `storageClassName: ""` differs from no class
// while `hostNetwork: false` is the same as nothing. Most optional strings are plain, and most numbers and flags are
// pointers; these are the exceptions, from the Go types in k8s.io/api. A bare name stands for every type that has it.

const POINTER_STRINGS = new Set([
  ...['appProtocol', 'cachingMode', 'completionMode', 'failurePolicy', 'fsGroupChangePolicy'],
  ...['fsGroupPolicy', 'ingressClassName', 'internalTrafficPolicy', 'ipFamilyPolicy', 'loadBalancerClass'],
  ...['localhostProfile', 'managedBy', 'matchPolicy', 'mountPropagation', 'nodeAffinityPolicy', 'nodeTaintsPolicy'],
  ...['pathType', 'podReplacementPolicy', 'preemptionPolicy', 'procMount', 'reclaimPolicy', 'recursiveReadOnly'],
  ...['reinvocationPolicy', 'runtimeClassName', 'scope', 'selectPolicy', 'seLinuxChangePolicy', 'sideEffects'],
  ...['succeededIndexes', 'supplementalGroupsPolicy', 'timeZone', 'trafficDistribution', 'unhealthyPodEvictionPolicy'],
  ...['url', 'volumeAttributesClassName', 'volumeBindingMode', 'volumeMode'],
  'batch.PodFailurePolicyOnExitCodesRequirement.containerName',
  'core.Container.restartPolicy',
  'core.CSIVolumeSource.fsType',
  'core.PersistentVolumeClaimSpec.storageClassName',
  'core.PodDNSConfigOption.value',
  'core.TypedLocalObjectReference.apiGroup',
  'core.TypedObjectReference.apiGroup',
  'core.WindowsSecurityContextOptions.gmsaCredentialSpec',
  'core.WindowsSecurityContextOptions.gmsaCredentialSpecName',
  'core.WindowsSecurityContextOptions.runAsUserName',
  'core.EndpointAddress.nodeName',
  'core.PodResourceClaim.resourceClaimName',
  'core.PodResourceClaim.resourceClaimTemplateName',
  'discovery.EndpointPort.protocol',
  'discovery.Endpoint.hostname',
  'discovery.Endpoint.nodeName',
  'networking.IngressClassParametersReference.apiGroup',
  'networking.IngressClassParametersReference.namespace',
  'admissionregistration.Validation.reason',
  'networking.NetworkPolicyPort.protocol',
]);

const PLAIN_NUMBERS_AND_FLAGS = new Set([
  ...['chapAuthDiscovery', 'chapAuthSession', 'failureThreshold', 'globalDefault', 'healthCheckNodePort', 'hostIPC'],
  ...['hostNetwork', 'hostPID', 'hostPort', 'initialDelaySeconds', 'minReadySeconds', 'nodePort', 'number', 'paused'],
  ...['publishNotReadyAddresses', 'readOnly', 'sslEnabled', 'stdin', 'stdinOnce', 'successThreshold', 'tty'],
  ...['preserveUnknownFields', 'insecureSkipTLSVerify', 'targetPort', 'divisor'],
  'core.AWSElasticBlockStoreVolumeSource.partition',
  'core.GCEPersistentDiskVolumeSource.partition',
  'core.Probe.periodSeconds',
  'core.Probe.timeoutSeconds',
]);

export function isPlainScalar(definition: string, field: string, type: string): boolean {
  const isIn = (names: ReadonlySet<string>): boolean => names.has(field) || names.has(`${definition}.${field}`);
  return type === 'string' || type === 'bytes' ? !isIn(POINTER_STRINGS) : isIn(PLAIN_NUMBERS_AND_FLAGS);
}
