import {
  type Json,
  type JsonObject,
  asArray,
  asObject,
  asString,
  objectsIn,
  sameJson,
  stringsIn,
} from '../../util/json';
import { type FieldPath, differences, valueAt } from '../../util/path';
import { type Server, isOn } from '../feature-gates';
import { hasAddress, hasHealthCheck, isLoadBalancer } from './service';

export interface Update extends Server {
  readonly before: JsonObject;
  readonly after: JsonObject;
}

export interface ImmutableField {
  readonly path: string;
  /** Absent when the field can never change. */
  readonly when?: (update: Update) => boolean;
  /** Fields below `path` that may change. `*` stands for a list index. */
  readonly except?: (update: Update) => readonly string[];
  /** Of a map, the keys that are fixed start with this. */
  readonly keyPrefix?: string;
  /** Says when the field is fixed, after "cannot change". */
  readonly condition?: string;
}

export const APPARMOR = 'container.apparmor.security.beta.kubernetes.io/';
export const CLASS_ANNOTATION = ['metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class'] as const;

const fixed = (...paths: string[]): ImmutableField[] => paths.map((path) => ({ path }));
const fixedBefore = (mutableSince: number, ...paths: string[]): ImmutableField[] =>
  paths.map((path) => ({
    path,
    when: ({ minor }) => minor < mutableSince,
    condition: `before Kubernetes 1.${mutableSince}`,
  }));
const fixedOnceSet = (...paths: string[]): ImmutableField[] =>
  paths.map((path) => ({
    path,
    when: ({ before }) => valueAt(before, path) !== undefined,
    condition: 'once it is set',
  }));
const fixedWhenMarked = (...paths: string[]): ImmutableField[] =>
  paths.map((path) => ({
    path,
    when: ({ before }) => before.immutable === true,
    condition: 'on an object marked immutable',
  }));
const bothSpecs =
  (test: (spec: JsonObject) => boolean) =>
  ({ before, after }: Update): boolean =>
    test(asObject(before.spec)) && test(asObject(after.spec));

const STATEFUL_SET_MUTABLE = [
  ...['replicas', 'ordinals', 'template', 'updateStrategy'],
  ...['persistentVolumeClaimRetentionPolicy', 'minReadySeconds'],
];
const VOLUME_MUTABLE = [
  ...['capacity', 'accessModes', 'claimRef', 'persistentVolumeReclaimPolicy', 'storageClassName', 'mountOptions'],
  ...['volumeAttributesClassName', 'nodeAffinity', 'csi.controllerExpandSecretRef'],
];
const SCHEDULING = ['affinity.nodeAffinity', 'nodeSelector', 'tolerations', 'schedulingGates'];

const STABLE_NODE_LABELS = new Map([
  ['failure-domain.beta.kubernetes.io/zone', 'topology.kubernetes.io/zone'],
  ['failure-domain.beta.kubernetes.io/region', 'topology.kubernetes.io/region'],
  ['beta.kubernetes.io/instance-type', 'node.kubernetes.io/instance-type'],
  ['beta.kubernetes.io/arch', 'kubernetes.io/arch'],
  ['beta.kubernetes.io/os', 'kubernetes.io/os'],
]);

/** By `groupKindOf`. Both sides are compared after defaulting. */
export const IMMUTABLE_FIELDS: Record<string, readonly ImmutableField[]> = {
  'Deployment.apps': fixed('spec.selector'),
  'DaemonSet.apps': fixed('spec.selector'),
  'ReplicaSet.apps': fixed('spec.selector'),
  'ControllerRevision.apps': fixed('data'),
  'StatefulSet.apps': [
    {
      path: 'spec',
      except: ({ minor }) => [...STATEFUL_SET_MUTABLE, ...(minor >= 33 ? ['revisionHistoryLimit'] : [])],
    },
  ],
  'Job.batch': [
    ...fixed('spec.selector', 'spec.completionMode', 'spec.podFailurePolicy', 'spec.backoffLimitPerIndex'),
    ...fixed('spec.managedBy', 'spec.successPolicy'),
    { path: 'spec.template', except: mutableInJobTemplate },
    { path: 'spec.completions', when: (update) => !isElasticJob(update) },
  ],
  Pod: [
    { path: 'spec', except: mutableInPod },
    { path: 'metadata.annotations', keyPrefix: APPARMOR, condition: 'where they name an AppArmor profile' },
  ],
  Service: [
    { path: 'spec.clusterIP', when: bothSpecs(hasAddress) },
    { path: 'spec.ipFamilies', when: changesFirstFamily },
    { path: 'spec.loadBalancerClass', when: bothSpecs(isLoadBalancer) },
    { path: 'spec.healthCheckNodePort', when: bothSpecs(hasHealthCheck) },
  ],
  PersistentVolumeClaim: [
    {
      path: 'spec',
      except: () => ['resources.requests.storage', 'volumeAttributesClassName', 'volumeName', 'storageClassName'],
    },
    ...fixedOnceSet('spec.volumeName'),
    { path: 'spec.storageClassName', when: (update) => !takesAnnotatedClass(update) && !takesFirstClass(update) },
    {
      path: 'metadata.annotations',
      keyPrefix: CLASS_ANNOTATION[2],
      when: (update) => !takesAnnotatedClass(update),
      condition: 'where they name the storage class',
    },
  ],
  PersistentVolume: [
    { path: 'spec', except: () => VOLUME_MUTABLE },
    {
      path: 'spec.nodeAffinity',
      when: (update) => !isOn('MutablePVNodeAffinity', update) && changesVolumeAffinity(update),
      condition: 'once it is set',
    },
    ...fixedOnceSet('spec.csi.controllerExpandSecretRef'),
  ],
  ConfigMap: fixedWhenMarked('immutable', 'data', 'binaryData'),
  Secret: [...fixed('type'), ...fixedWhenMarked('immutable', 'data')],
  ResourceQuota: [{ path: 'spec.scopes', when: changesScopes }],
  Node: fixedOnceSet('spec.podCIDR', 'spec.providerID'),
  'RoleBinding.rbac.authorization.k8s.io': fixed('roleRef'),
  'ClusterRoleBinding.rbac.authorization.k8s.io': fixed('roleRef'),
  'StorageClass.storage.k8s.io': fixed('provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'),
  'VolumeAttributesClass.storage.k8s.io': fixed('driverName', 'parameters'),
  'VolumeAttachment.storage.k8s.io': fixed('spec'),
  'CSIStorageCapacity.storage.k8s.io': fixed('nodeTopology', 'storageClassName'),
  'CSIDriver.storage.k8s.io': [
    ...fixed('spec.attachRequired', 'spec.volumeLifecycleModes'),
    ...fixedBefore(30, 'spec.podInfoOnMount', 'spec.fsGroupPolicy'),
    ...fixedBefore(23, 'spec.storageCapacity'),
  ],
  'PriorityClass.scheduling.k8s.io': fixed('value', 'preemptionPolicy'),
  'RuntimeClass.node.k8s.io': fixed('handler'),
  'IngressClass.networking.k8s.io': fixed('spec.controller'),
  'IPAddress.networking.k8s.io': fixed('spec.parentRef'),
  'ServiceCIDR.networking.k8s.io': [{ path: 'spec.cidrs', when: (update) => !onlyGains(update, 'spec.cidrs') }],
  'EndpointSlice.discovery.k8s.io': fixed('addressType'),
  'ResourceClaim.resource.k8s.io': fixed('spec'),
  'ResourceClaimTemplate.resource.k8s.io': fixed('spec'),
  'ResourceSlice.resource.k8s.io': fixed('spec.driver', 'spec.nodeName', 'spec.pool.name'),
  'CustomResourceDefinition.apiextensions.k8s.io': fixed(
    'spec.scope',
    'spec.names.kind',
    'spec.names.plural',
    'spec.group',
  ),
};

/** A suspended Job that never ran may still be steered to other nodes. */
function mutableInJobTemplate(update: Update): string[] {
  const { before } = update;
  if (valueAt(before, 'spec.suspend') !== true) return [];
  const mayResize = isOn('MutablePodResourcesForSuspendedJobs', update) && !valueAt(before, 'status.active');
  const resources = mayResize ? ['spec.containers.*.resources', 'spec.initContainers.*.resources'] : [];
  if (valueAt(before, 'status.startTime')) return resources;
  return ['metadata.labels', 'metadata.annotations', ...SCHEDULING.map((path) => `spec.${path}`), ...resources];
}

function isElasticJob({ after, minor }: Update): boolean {
  const { completionMode, completions, parallelism } = asObject(after.spec);
  return minor >= 27 && completionMode === 'Indexed' && completions === parallelism;
}

function mutableInPod(update: Update): string[] {
  const [old, next] = [asObject(update.before.spec), asObject(update.after.spec)];
  const untimed = (spec: JsonObject): JsonObject[] =>
    objectsIn(spec.tolerations).map((toleration) => ({ ...toleration, tolerationSeconds: undefined }));
  const allowed = {
    'containers.*.image': true,
    'initContainers.*.image': true,
    activeDeadlineSeconds: Number(next.activeDeadlineSeconds) <= Number(old.activeDeadlineSeconds ?? Infinity),
    terminationGracePeriodSeconds: Number(old.terminationGracePeriodSeconds) < 0,
    tolerations: includesAll(untimed(next), untimed(old)),
    schedulingGates: includesAll(asArray(old.schedulingGates), asArray(next.schedulingGates)),
    nodeSelector: old.schedulingGates !== undefined,
    'affinity.nodeAffinity': old.schedulingGates !== undefined,
  };
  return Object.entries(allowed).flatMap(([path, isAllowed]) => (isAllowed ? [path] : []));
}

/** A claim's class may move from the old annotation into its field. */
function takesAnnotatedClass({ before, after }: Update): boolean {
  const annotated = valueAt(before, CLASS_ANNOTATION);
  const [old, next] = [before, after].map((claim) => valueAt(claim, 'spec.storageClassName'));
  const keepsClass = next === annotated && (valueAt(after, CLASS_ANNOTATION) ?? annotated) === annotated;
  return annotated !== undefined && old === undefined && keepsClass;
}

function takesFirstClass({ before, minor }: Update): boolean {
  return minor >= 26 && (valueAt(before, 'spec.storageClassName') ?? valueAt(before, CLASS_ANNOTATION)) === undefined;
}

/** A beta label of nodes may give way to its stable name. */
function changesVolumeAffinity({ before, after, minor }: Update): boolean {
  const [old, next] = [before, after].map((volume) => valueAt(volume, 'spec.nodeAffinity'));
  const isRenamed = (path: FieldPath): boolean =>
    path.at(-1) === 'key' && STABLE_NODE_LABELS.get(asString(valueAt(old, path)) ?? '') === (valueAt(next, path) ?? '');
  return old !== undefined && (minor < 27 || ![...differences(old, next)].every(isRenamed));
}

function changesFirstFamily({ before, after }: Update): boolean {
  const [old, next] = [before, after].map((service) => valueAt(service, ['spec', 'ipFamilies', 0]));
  return old !== undefined && next !== undefined && old !== next && valueAt(after, 'spec.clusterIP') !== 'None';
}

function changesScopes({ before, after }: Update): boolean {
  const [old = [], next = []] = [before, after].map((quota) => stringsIn(valueAt(quota, 'spec.scopes')));
  return !includesAll(old, next) || !includesAll(next, old);
}

function onlyGains({ before, after }: Update, path: string): boolean {
  return asArray(valueAt(before, path)).every((item, index) => sameJson(item, asArray(valueAt(after, path))[index]));
}

function includesAll(list: readonly Json[], items: readonly Json[]): boolean {
  return items.every((item) => list.some((candidate) => sameJson(candidate, item)));
}
