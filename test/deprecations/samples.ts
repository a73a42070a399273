// Objects that use what the Kubernetes entries list, in a form that a server accepts.
import { deployment, object } from '../support/registry';

const POD = { restartPolicy: 'Never', containers: [{ name: 'shop', image: 'shop:1' }] };
const STORAGE = { accessModes: ['ReadWriteOnce'] };
const VOLUME = { ...STORAGE, capacity: { storage: '1Gi' } };
const HOST_PATH = { hostPath: { path: '/tmp/shop' } };
const PORTS = { ports: [{ port: 80 }] };
const RULES = { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] };
const BINDING = {
  roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
  subjects: [{ kind: 'User', name: 'ann' }],
};
const REVIEW = { spec: { user: 'ann', resourceAttributes: { namespace: 'default', verb: 'get', resource: 'pods' } } };
const CLAIM = { spec: { devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: 'gpu' } }] } } };

/** By kind: what follows `metadata`, for the kinds whose API version `migrate` rewrites. */
export const BODIES = {
  APIService: {
    metadata: { name: 'v1.example.test' },
    spec: { group: 'example.test', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 },
  },
  CSIDriver: { spec: {} },
  CSINode: { spec: { drivers: [{ name: 'disk.example.test', nodeID: 'a' }] } },
  CSIStorageCapacity: { storageClassName: 'fast', capacity: '1Gi' },
  ClusterRole: RULES,
  ClusterRoleBinding: BINDING,
  CronJob: { spec: { schedule: '0 * * * *', jobTemplate: { spec: { template: { spec: POD } } } } },
  DeviceClass: { spec: { selectors: [{ cel: { expression: 'true' } }] } },
  EndpointSlice: { addressType: 'IPv4', endpoints: [{ addresses: ['10.0.0.1'] }], ...PORTS },
  FlowSchema: { spec: { priorityLevelConfiguration: { name: 'catch-all' } } },
  HorizontalPodAutoscaler: {
    spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' } },
  },
  IPAddress: {
    metadata: { name: '10.96.0.77' },
    spec: { parentRef: { group: '', resource: 'services', name: 'shop' } },
  },
  IngressClass: { spec: { controller: 'example.test/shop' } },
  Lease: { spec: { holderIdentity: 'a' } },
  LocalSubjectAccessReview: { metadata: { namespace: 'default' }, ...REVIEW },
  PodDisruptionBudget: { spec: { minAvailable: 1, selector: { matchLabels: { app: 'shop' } } } },
  PriorityClass: { value: 1 },
  PriorityLevelConfiguration: { spec: { type: 'Limited', limited: { limitResponse: { type: 'Reject' } } } },
  ResourceClaim: CLAIM,
  ResourceClaimTemplate: { spec: CLAIM },
  ResourceSlice: {
    spec: { driver: 'gpu.example.test', allNodes: true, pool: { name: 'a', generation: 1, resourceSliceCount: 1 } },
  },
  Role: RULES,
  RoleBinding: BINDING,
  RuntimeClass: { handler: 'runc' },
  SelfSubjectAccessReview: { metadata: {}, spec: { resourceAttributes: REVIEW.spec.resourceAttributes } },
  SelfSubjectReview: { metadata: {} },
  SelfSubjectRulesReview: { metadata: {}, spec: { namespace: 'default' } },
  ServiceCIDR: { spec: { cidrs: ['10.97.0.0/24'] } },
  StorageClass: { provisioner: 'disk.example.test' },
  SubjectAccessReview: { metadata: {}, ...REVIEW },
  TokenReview: { metadata: {}, spec: { token: 'none' } },
  ValidatingAdmissionPolicy: {
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
      },
      validations: [{ expression: 'true' }],
    },
  },
  ValidatingAdmissionPolicyBinding: { spec: { policyName: 'shop', validationActions: ['Deny'] } },
  VolumeAttachment: { spec: { attacher: 'disk.example.test', nodeName: 'a', source: { persistentVolumeName: 'a' } } },
  VolumeAttributesClass: { driverName: 'disk.example.test', parameters: { iops: '1' } },
};

const pod = (spec, annotations = {}) => object('v1', 'Pod', { spec: { ...POD, ...spec } }, { annotations });
const service = (spec, annotations = {}) => object('v1', 'Service', { spec: { ...PORTS, ...spec } }, { annotations });
const volume = (spec, annotations = {}) =>
  object('v1', 'PersistentVolume', { spec: { ...VOLUME, ...spec } }, { annotations });

const VOLUMES = {
  awsElasticBlockStore: { volumeID: 'a' },
  azureDisk: { diskName: 'a', diskURI: 'https://disks.example.test/a.vhd' },
  azureFile: { secretName: 'a', shareName: 'a' },
  cephfs: { monitors: ['a'] },
  cinder: { volumeID: 'a' },
  flexVolume: { driver: 'a/b' },
  flocker: { datasetName: 'a' },
  gcePersistentDisk: { pdName: 'a' },
  gitRepo: { repository: 'a' },
  glusterfs: { endpoints: 'a', path: 'a' },
  photonPersistentDisk: { pdID: 'a' },
  portworxVolume: { volumeID: 'a' },
  quobyte: { registry: 'a:1', volume: 'a' },
  rbd: { monitors: ['a'], image: 'a' },
  scaleIO: { gateway: 'a', system: 'a', volumeName: 'a', secretRef: { name: 'a' } },
  storageos: { volumeName: 'a' },
  vsphereVolume: { volumePath: 'a' },
};
const NODE_LABELS = [
  ...['os', 'arch', 'instance-type'].map((name) => `beta.kubernetes.io/${name}`),
  ...['zone', 'region'].map((name) => `failure-domain.beta.kubernetes.io/${name}`),
  'node-role.kubernetes.io/master',
  'scheduler.alpha.kubernetes.io/preferAvoidPods',
];
const POD_ANNOTATIONS = {
  'seccomp.security.alpha.kubernetes.io/pod': 'runtime/default',
  'container.seccomp.security.alpha.kubernetes.io/shop': 'runtime/default',
  'container.apparmor.security.beta.kubernetes.io/shop': 'runtime/default',
  'scheduler.alpha.kubernetes.io/critical-pod': '',
  'security.alpha.kubernetes.io/sysctls': 'a=1',
  'security.alpha.kubernetes.io/unsafe-sysctls': 'a=1',
};
const CLASS = { 'volume.beta.kubernetes.io/storage-class': 'fast' };

/** By the field, label, annotation or volume type that each uses. */
export const USES = [
  ...Object.entries(VOLUMES).map(([name, source]) => [name, pod({ volumes: [{ name: 'data', [name]: source }] })]),
  ...NODE_LABELS.map((name) => [name, deployment({ nodeSelector: { [name]: 'linux' } })]),
  ...Object.entries(POD_ANNOTATIONS).map(([name, value]) => [name.replace(/shop$/, '*'), pod({}, { [name]: value })]),
  ['spec.serviceAccount', pod({ serviceAccount: 'shop' })],
  ['spec.loadBalancerIP', service({ type: 'LoadBalancer', loadBalancerIP: '192.0.2.1' })],
  ['spec.trafficDistribution', service({ trafficDistribution: 'PreferClose' })],
  ['spec.externalIPs', service({ externalIPs: ['192.0.2.1'] })],
  ['service.kubernetes.io/topology-aware-hints', service({}, { 'service.kubernetes.io/topology-aware-hints': 'auto' })],
  ['spec.persistentVolumeReclaimPolicy', volume({ ...HOST_PATH, persistentVolumeReclaimPolicy: 'Recycle' })],
  ['volume.beta.kubernetes.io/storage-class', volume(HOST_PATH, CLASS)],
  [
    'volume.beta.kubernetes.io/storage-class',
    object(
      'v1',
      'PersistentVolumeClaim',
      { spec: { ...STORAGE, resources: { requests: VOLUME.capacity } } },
      { annotations: CLASS },
    ),
  ],
  [
    'volume.beta.kubernetes.io/mount-options',
    volume({ nfs: { server: 'a', path: '/a' } }, { 'volume.beta.kubernetes.io/mount-options': 'ro' }),
  ],
  ['spec.externalID', object('v1', 'Node', { spec: { externalID: 'a' } })],
  [
    'spec.configSource',
    object('v1', 'Node', {
      spec: { configSource: { configMap: { namespace: 'a', name: 'a', kubeletConfigKey: 'a' } } },
    }),
  ],
  [
    'kubernetes.io/ingress.class',
    object(
      'networking.k8s.io/v1',
      'Ingress',
      { spec: { defaultBackend: { service: { name: 'a', port: { number: 80 } } } } },
      { annotations: { 'kubernetes.io/ingress.class': 'a' } },
    ),
  ],
  [
    'kubernetes.io/enforce-mountable-secrets',
    object('v1', 'ServiceAccount', {}, { annotations: { 'kubernetes.io/enforce-mountable-secrets': 'true' } }),
  ],
];
