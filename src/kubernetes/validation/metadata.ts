import { type Json, asObject, asString, objectsIn } from '../../util/json';
import {
  type Check,
  type Checks,
  type Test,
  all,
  ensure,
  field,
  forbidden,
  keysOf,
  required,
  since,
  when,
  whenIs,
  within,
  withoutGate,
} from './checks';
import {
  atMostCharacters,
  dnsLabel,
  dnsSubdomain,
  driverName,
  labelValue,
  matching,
  oneOf,
  pathSegment,
  qualifiedName,
  text,
} from './formats';

export const ANNOTATIONS_LIMIT = 256 * 1024;

export function sizeOfEntries(map: Json | undefined): number {
  return Object.entries(asObject(map)).reduce(
    (sum, [key, value]) => sum + Buffer.byteLength(key + (asString(value) ?? '')),
    0,
  );
}

export function labels(name: string): Check {
  return all(keysOf(name, qualifiedName), field(`${name}.*`, labelValue));
}

export const labelsAndAnnotations = all(
  labels('metadata.labels'),
  keysOf(
    'metadata.annotations',
    text((key, minor) => qualifiedName(key.toLowerCase(), minor)),
  ),
  field('metadata.annotations', (map) =>
    sizeOfEntries(map) > ANNOTATIONS_LIMIT ? `may hold at most ${ANNOTATIONS_LIMIT} bytes` : undefined,
  ),
);

/** By kind. Any other kind's name, a custom resource's too, is a DNS subdomain. */
const NAME_FORMATS = new Map<string, Test>([
  ['Service', dnsLabel],
  ['Namespace', dnsLabel],
  ['StatefulSet.apps', (name, minor) => (minor >= 27 ? dnsLabel : dnsSubdomain)(name, minor)],
  ['CronJob.batch', (name, minor) => dnsSubdomain(name, minor) ?? atMostCharacters(52)(name, minor)],
  ['CSIDriver.storage.k8s.io', driverName],
  ...[
    ...['Role', 'RoleBinding', 'ClusterRole', 'ClusterRoleBinding'].map((kind) => `${kind}.rbac.authorization.k8s.io`),
    ...['PodDisruptionBudget.policy', 'APIService.apiregistration.k8s.io', 'Event', 'Event.events.k8s.io'],
    ...['CertificateSigningRequest.certificates.k8s.io', 'IPAddress.networking.k8s.io'],
  ].map((groupKind): [string, Test] => [groupKind, pathSegment]),
]);

/** For the name of a Service, which is a DNS label besides. */
export function startsWithLetter(name: string): Check {
  return withoutGate('RelaxedServiceNameValidation', field(name, matching(/^\D/, 'start with a letter')));
}

/** The checks on the metadata of a whole object. */
export function objectMetadata(groupKind: string): Check {
  return all(
    labelsAndAnnotations,
    within(
      'metadata',
      when('', ({ generateName }) => !generateName, required('name')),
      field('name', NAME_FORMATS.get(groupKind) ?? dnsSubdomain),
      when('', () => groupKind === 'Service', startsWithLetter('name')),
      field('finalizers.*', qualifiedName),
      within('ownerReferences.*', required('apiVersion', 'kind', 'name', 'uid')),
      ensure(
        'ownerReferences',
        'may name only one controller',
        ({ ownerReferences }) => objectsIn(ownerReferences).filter((owner) => owner.controller).length < 2,
      ),
    ),
  );
}

export const selectorChecks: Checks = {
  'meta.LabelSelector': [labels('matchLabels')],
  'meta.LabelSelectorRequirement': [
    required('key', 'operator'),
    field('key', qualifiedName),
    field('operator', oneOf('In', 'NotIn', 'Exists', 'DoesNotExist')),
    whenIs('operator', ['In', 'NotIn'], required('values')),
    whenIs('operator', ['Exists', 'DoesNotExist'], forbidden('values')),
    since(27, field('values.*', labelValue)),
  ],
};
