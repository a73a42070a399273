import { asObject, asString, stringsIn } from '../../util/json';
import {
  type Check,
  type Checks,
  type Test,
  all,
  atMostOne,
  distinct,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  required,
  since,
  when,
  whenIs,
  whenSet,
  within,
} from './checks';
import { podField } from './containers';
import {
  between,
  dnsLabel,
  dnsSubdomain,
  driverName,
  matching,
  noBacksteps,
  nonEmpty,
  nonNegativeQuantity,
  oneOf,
  orEmpty,
  positiveQuantity,
  qualifiedName,
  relativePath,
  wordSince,
} from './formats';
import { labelsAndAnnotations } from './metadata';

const DISKS = [
  ...['awsElasticBlockStore', 'azureDisk', 'azureFile', 'cephfs', 'cinder', 'csi', 'fc', 'flexVolume', 'flocker'],
  ...['gcePersistentDisk', 'glusterfs', 'hostPath', 'iscsi', 'nfs', 'photonPersistentDisk', 'portworxVolume'],
  ...['quobyte', 'rbd', 'scaleIO', 'storageos', 'vsphereVolume'],
];
const POD_SOURCES = [
  ...['configMap', 'downwardAPI', 'emptyDir', 'ephemeral', 'gitRepo', 'image'],
  ...['persistentVolumeClaim', 'projected', 'secret'],
];
const FILE_FIELDS = ['metadata.name', 'metadata.namespace', 'metadata.uid', 'metadata.labels', 'metadata.annotations'];

const fileMode = fields(['mode', 'defaultMode'], between(0, 0o777));
const filePath = all(required('path'), field('path', relativePath, matching(/^(?!\.\.)/, 'not start with ..')));
const accessModes = all(
  required('accessModes'),
  field('accessModes.*', oneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')),
  field('accessModes.*', wordSince(27, 'ReadWriteOncePod')),
  ensure('accessModes', 'cannot have ReadWriteOncePod beside another mode', (spec) => {
    const modes = new Set(stringsIn(spec.accessModes));
    return modes.size === 1 || !modes.has('ReadWriteOncePod');
  }),
);
const provisionerName: Test = (name, minor) => qualifiedName(asString(name)?.toLowerCase() ?? '', minor);
const classNames = fields(['storageClassName', 'volumeAttributesClassName'], orEmpty(dnsSubdomain));

/** The same checks for a source in a pod and for its twin in a PersistentVolume. */
function inPodOrVolume(source: string, ...checks: Check[]): Checks {
  return { [`core.${source}VolumeSource`]: checks, [`core.${source}PersistentVolumeSource`]: checks };
}

export const volumeChecks: Checks = {
  'core.Volume': [required('name'), field('name', dnsLabel), atMostOne(...POD_SOURCES, ...DISKS)],
  'core.KeyToPath': [required('key'), filePath, fileMode],
  'core.ConfigMapVolumeSource': [required('name'), fileMode],
  'core.SecretVolumeSource': [required('secretName'), fileMode],
  'core.DownwardAPIVolumeSource': [fileMode],
  'core.DownwardAPIVolumeFile': [
    filePath,
    fileMode,
    exactlyOne('fieldRef', 'resourceFieldRef'),
    field('fieldRef.fieldPath', podField(FILE_FIELDS)),
    within('resourceFieldRef', required('containerName')),
  ],
  'core.ProjectedVolumeSource': [
    fileMode,
    distinct(['configMap', 'secret', 'downwardAPI'].map((source) => `sources.*.${source}.items.*.path`)),
  ],
  'core.VolumeProjection': [
    atMostOne('configMap', 'secret', 'downwardAPI', 'serviceAccountToken', 'clusterTrustBundle'),
  ],
  'core.ConfigMapProjection': [required('name')],
  'core.SecretProjection': [required('name')],
  'core.ServiceAccountTokenProjection': [
    required('path'),
    since(30, filePath),
    field('expirationSeconds', between(600, 2 ** 32)),
  ],
  'core.EmptyDirVolumeSource': [field('sizeLimit', nonNegativeQuantity)],
  'core.HostPathVolumeSource': [required('path'), field('path', noBacksteps)],
  'core.LocalVolumeSource': [required('path'), field('path', noBacksteps)],
  'core.PersistentVolumeClaimVolumeSource': [required('claimName')],
  'core.EphemeralVolumeSource': [required('volumeClaimTemplate')],
  'core.PersistentVolumeClaimTemplate': [labelsAndAnnotations, forbidden('metadata.name', 'metadata.namespace')],
  'core.NFSVolumeSource': [required('server', 'path'), field('path', matching(/^\//, 'be an absolute path'))],
  'core.CSIVolumeSource': [
    required('driver'),
    field('driver', driverName),
    within('nodePublishSecretRef', required('name')),
  ],
  'core.CSIPersistentVolumeSource': [
    required('driver', 'volumeHandle'),
    field('driver', driverName),
    ...['controllerPublish', 'controllerExpand', 'nodePublish', 'nodeExpand'].map((use) =>
      within(
        `${use}SecretRef`,
        required('name', 'namespace'),
        field('namespace', dnsLabel),
        field('name', dnsSubdomain),
      ),
    ),
  ],
  'core.GitRepoVolumeSource': [required('repository'), field('directory', relativePath)],
  ...inPodOrVolume('AWSElasticBlockStore', required('volumeID'), field('partition', between(0, 255))),
  ...inPodOrVolume('GCEPersistentDisk', required('pdName'), field('partition', between(0, 255))),
  ...inPodOrVolume('AzureDisk', required('diskName', 'diskURI')),
  ...inPodOrVolume('AzureFile', required('secretName', 'shareName')),
  ...inPodOrVolume('CephFS', required('monitors')),
  ...inPodOrVolume('Cinder', required('volumeID')),
  ...inPodOrVolume('FC', exactlyOne('targetWWNs', 'wwids'), whenSet('targetWWNs', required('lun'))),
  ...inPodOrVolume('Flex', required('driver')),
  ...inPodOrVolume('Flocker', exactlyOne('datasetName', 'datasetUUID')),
  ...inPodOrVolume('Glusterfs', required('endpoints', 'path')),
  ...inPodOrVolume(
    'ISCSI',
    required('targetPortal', 'iqn'),
    field('iqn', matching(/^(?:iqn|eui|naa)/, 'start with iqn, eui or naa')),
  ),
  ...inPodOrVolume('PhotonPersistentDisk', required('pdID')),
  ...inPodOrVolume('Portworx', required('volumeID')),
  ...inPodOrVolume('Quobyte', required('registry', 'volume'), field('registry', matching(/:/, 'be host:port'))),
  ...inPodOrVolume('RBD', required('monitors', 'image')),
  ...inPodOrVolume('ScaleIO', required('gateway', 'system', 'volumeName')),
  ...inPodOrVolume('StorageOS', required('volumeName')),
  ...inPodOrVolume('VsphereVirtualDisk', required('volumePath')),

  'core.PersistentVolumeClaimSpec': [
    accessModes,
    classNames,
    required('resources.requests.storage'),
    field('resources.requests.storage', positiveQuantity),
    ...['dataSource', 'dataSourceRef'].map((source) =>
      within(
        source,
        required('kind', 'name'),
        when('without an apiGroup', ({ apiGroup }) => !apiGroup, field('kind', oneOf('PersistentVolumeClaim'))),
      ),
    ),
  ],
  'core.PersistentVolume': [
    within(
      'spec',
      accessModes,
      classNames,
      field('volumeAttributesClassName', nonEmpty),
      whenSet('volumeAttributesClassName', required('csi')),
      exactlyOne('local', ...DISKS),
      required('capacity.storage'),
      field('capacity.storage', positiveQuantity),
      field('capacity', (capacity) => (Object.keys(capacity ?? {}).length > 1 ? 'may only have storage' : undefined)),
      whenSet('local', required('nodeAffinity')),
      within('nodeAffinity', required('required')),
      whenIs('hostPath.path', '/', field('persistentVolumeReclaimPolicy', oneOf('Retain', 'Delete'))),
    ),
  ],
  'storage.StorageClass': [
    required('provisioner'),
    field('provisioner', provisionerName),
    field('reclaimPolicy', orEmpty(oneOf('Delete', 'Retain'))),
    within('allowedTopologies.*', required('matchLabelExpressions'), distinct('matchLabelExpressions.*.key')),
    distinct('allowedTopologies.*', (term) => JSON.stringify(term)),
    within(
      'allowedTopologies.*.matchLabelExpressions.*',
      required('key', 'values'),
      field('key', qualifiedName),
      distinct('values.*'),
    ),
  ],
  'storage.CSIDriverSpec': [
    field('fsGroupPolicy', oneOf('ReadWriteOnceWithFSType', 'File', 'None')),
    field('volumeLifecycleModes.*', oneOf('Persistent', 'Ephemeral')),
    field('tokenRequests.*.expirationSeconds', between(600, 2 ** 32)),
    field('nodeAllocatableUpdatePeriodSeconds', between(10)),
    distinct('tokenRequests.*', (request) => asObject(request).audience ?? ''),
  ],
  'storage.VolumeAttributesClass': [required('driverName', 'parameters'), field('driverName', provisionerName)],
};
