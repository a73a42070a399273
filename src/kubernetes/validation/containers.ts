import { type Json, asString, stringsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { parseQuantity } from '../quantity';
import {
  type Check,
  type Checks,
  type Fault,
  type Site,
  type Test,
  all,
  apartFrom,
  atMostOne,
  distinct,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  keysOf,
  required,
  select,
  unlessIs,
  when,
  whenIs,
  within,
} from './checks';
import {
  between,
  dataKey,
  dnsLabel,
  dnsSubdomain,
  matching,
  noBacksteps,
  nonEmpty,
  nonNegative,
  nonNegativeQuantity,
  oneOf,
  port,
  portName,
  portNumberOrName,
  positive,
  qualifiedName,
  relativePath,
  text,
} from './formats';

const ENV_FIELDS = [
  ...['metadata.name', 'metadata.namespace', 'metadata.uid', 'spec.nodeName', 'spec.host', 'spec.serviceAccountName'],
  ...['status.hostIP', 'status.hostIPs', 'status.podIP', 'status.podIPs'],
];

const variableName: Test = (name, minor) =>
  minor >= 32
    ? matching(/^[ -<>-~]+$/, 'have only printable ASCII characters other than =')(name, minor)
    : matching(/^(?!\.$|\.\.)[-.a-zA-Z_][-.\w]*$/, 'have only letters, digits, -, _ and ., and not start with a digit')(
        name,
        minor,
      );

/** A field of the pod that the downward API offers, or one label or annotation. */
export function podField(offered: readonly string[]): Test {
  return text((path, minor) => {
    const [, map, key = ''] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(path) ?? [];
    return map ? qualifiedName(map === 'labels' ? key : key.toLowerCase(), minor) : oneOf(...offered)(path, minor);
  });
}

export const containerResource = text((name, minor) => {
  if (name.includes('/')) return qualifiedName(name, minor);
  return /^(?:cpu|memory|ephemeral-storage|hugepages-.+)$/.test(name)
    ? undefined
    : 'must be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain';
});

/** Extended resources and huge pages cannot be overcommitted. */
function isExclusive(resource: string): boolean {
  return resource.startsWith('hugepages-') || isExtended(resource);
}

export function isExtended(resource: string): boolean {
  return resource.includes('/') && !resource.includes('kubernetes.io/');
}

function* requestsFitLimits({ value }: Site): Generator<Fault> {
  for (const [at, written] of select(value, 'requests.*')) {
    const resource = String(at[1]);
    const request = parseQuantity(written) ?? 0n;
    const limit = parseQuantity(valueAt(value, ['limits', resource]));
    const related = [['limits', resource]];
    if (isExclusive(resource) && request !== limit) yield { at, related, says: 'must equal the limit' };
    else if (limit !== undefined && request > limit) yield { at, related, says: 'is above the limit' };
  }
}

function* hugePagesFit({ value }: Site): Generator<Fault> {
  const amounts = select(value, '*.*');
  const hasCompute = amounts.some(([[, resource]]) => resource === 'cpu' || resource === 'memory');
  for (const [at, amount] of amounts) {
    const [, size] = /^hugepages-(.+)/.exec(String(at[1])) ?? [];
    const page = parseQuantity(size);
    if (size && !hasCompute) yield { at, says: 'needs a request or limit for cpu or memory beside it' };
    if (page && (parseQuantity(amount) ?? 0n) % page !== 0n) yield { at, says: `must be a multiple of ${size}` };
  }
}

export const wholeAmounts =
  (name: string, isCounted: (resource: string) => boolean): Check =>
  ({ value }) =>
    select(value, `${name}.*`)
      .filter(([at, amount]) => isCounted(String(at[1])) && (parseQuantity(amount) ?? 0n) % 1000n !== 0n)
      .map(([at]) => ({ at, says: 'must be a whole number' }));

export const resourceAmounts = (name: string): Check =>
  all(keysOf(name, containerResource), field(`${name}.*`, nonNegativeQuantity), wholeAmounts(name, isExtended));

const idNumbers = fields(['runAsUser', 'runAsGroup'], between(0, 2 ** 31 - 1));
const localProfile = [
  required('type'),
  whenIs(
    'type',
    'Localhost',
    ensure('localhostProfile', 'is required', (profile) => profile.localhostProfile !== undefined),
  ),
  unlessIs('type', 'Localhost', forbidden('localhostProfile')),
];
const keySelector = [required('name', 'key'), field('name', dnsSubdomain), field('key', dataKey)];
const addsSysAdmin = (context: Json): boolean =>
  stringsIn(valueAt(context, 'capabilities.add')).includes('CAP_SYS_ADMIN');

export const containerChecks: Checks = {
  'core.Container': [
    required('name', 'image'),
    field('name', dnsLabel),
    distinct('ports.*.name'),
    distinct('volumeMounts.*.mountPath'),
    distinct('volumeDevices.*.name'),
    distinct('volumeDevices.*.devicePath'),
    apartFrom('volumeDevices.*.name', 'volumeMounts.*.name'),
    apartFrom('volumeDevices.*.devicePath', 'volumeMounts.*.mountPath'),
    distinct('resizePolicy.*.resourceName'),
    fields(['livenessProbe.successThreshold', 'startupProbe.successThreshold'], (count) =>
      count === 1 ? undefined : 'must be 1',
    ),
    forbidden('readinessProbe.terminationGracePeriodSeconds'),
    unlessIs(
      'securityContext.privileged',
      true,
      field('volumeMounts.*.mountPropagation', (mode) =>
        mode === 'Bidirectional' ? 'cannot be Bidirectional' : undefined,
      ),
    ),
    within(
      'resources',
      resourceAmounts('limits'),
      resourceAmounts('requests'),
      requestsFitLimits,
      hugePagesFit,
      within('claims.*', required('name')),
      field('claims.*.request', dnsLabel),
    ),
  ],
  'core.ContainerPort': [
    required('containerPort'),
    fields(['containerPort', 'hostPort'], port),
    field('name', portName),
  ],
  'core.ContainerResizePolicy': [
    required('resourceName', 'restartPolicy'),
    field('resourceName', oneOf('cpu', 'memory')),
    field('restartPolicy', oneOf('NotRequired', 'RestartContainer')),
  ],
  'core.EnvVar': [
    required('name'),
    field('name', variableName),
    atMostOne('value', 'valueFrom'),
    within('valueFrom', field('fieldRef.fieldPath', podField(ENV_FIELDS))),
  ],
  'core.EnvVarSource': [exactlyOne('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef')],
  'core.EnvFromSource': [
    exactlyOne('configMapRef', 'secretRef'),
    field('prefix', variableName),
    ...['configMapRef', 'secretRef'].map((source) =>
      within(
        source,
        required('name'),
        field('name', (name, minor) => dnsSubdomain(asString(name)?.replace(/.-$/, 'a') ?? '', minor)),
      ),
    ),
  ],
  'core.ConfigMapKeySelector': keySelector,
  'core.SecretKeySelector': keySelector,
  'core.ObjectFieldSelector': [required('fieldPath'), field('apiVersion', oneOf('v1'))],
  'core.ResourceFieldSelector': [
    required('resource'),
    field(
      'resource',
      matching(
        /^(?:limits|requests)\.(?:cpu|memory|ephemeral-storage|hugepages-.*)$/,
        'name a limit or request, such as limits.cpu',
      ),
    ),
    whenIs('resource', ['limits.cpu', 'requests.cpu'], field('divisor', oneOf('1m', '1'))),
    whenIs(
      'resource',
      ['limits.memory', 'requests.memory'],
      field('divisor', matching(/^1(?:[kMGTP]|[KMGTPE]i|000P)?$/, 'be one unit, such as 1Mi')),
    ),
  ],
  'core.VolumeMount': [
    required('name', 'mountPath'),
    fields(['subPath', 'subPathExpr'], relativePath),
    atMostOne('subPath', 'subPathExpr'),
    field('mountPropagation', oneOf('None', 'HostToContainer', 'Bidirectional')),
    field('recursiveReadOnly', oneOf('Disabled', 'IfPossible', 'Enabled')),
    whenIs(
      'recursiveReadOnly',
      ['IfPossible', 'Enabled'],
      required('readOnly'),
      field('mountPropagation', oneOf('None')),
    ),
  ],
  'core.VolumeDevice': [required('name', 'devicePath'), field('devicePath', noBacksteps)],
  'core.Probe': [
    exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc'),
    fields(
      ['initialDelaySeconds', 'timeoutSeconds', 'periodSeconds', 'successThreshold', 'failureThreshold'],
      nonNegative,
    ),
    field('terminationGracePeriodSeconds', positive),
  ],
  'core.LifecycleHandler': [exactlyOne('exec', 'httpGet', 'tcpSocket', 'sleep')],
  'core.ExecAction': [required('command')],
  'core.HTTPGetAction': [required('port'), field('port', portNumberOrName)],
  'core.HTTPHeader': [required('name'), field('name', matching(/^[-A-Za-z0-9]+$/, 'have only letters, digits and -'))],
  'core.TCPSocketAction': [required('port'), field('port', portNumberOrName)],
  'core.GRPCAction': [required('port'), field('port', port)],
  'core.SecurityContext': [
    idNumbers,
    when(
      'in a container that is privileged or adds CAP_SYS_ADMIN',
      (context) => context.privileged === true || addsSysAdmin(context),
      field('allowPrivilegeEscalation', (allowed) => (allowed ? undefined : 'cannot be false')),
    ),
  ],
  'core.PodSecurityContext': [
    idNumbers,
    fields(['fsGroup', 'supplementalGroups.*'], between(0, 2 ** 31 - 1)),
    field('fsGroupChangePolicy', oneOf('Always', 'OnRootMismatch')),
    field('seLinuxChangePolicy', oneOf('Recursive', 'MountOption')),
    distinct('sysctls.*.name'),
  ],
  'core.Sysctl': [
    required('name'),
    field(
      'name',
      matching(/^[a-z0-9](?:[-\w]*[a-z0-9])?(?:[./][a-z0-9](?:[-\w]*[a-z0-9])?)*$/, 'be the name of a sysctl', 253),
    ),
  ],
  'core.SeccompProfile': [...localProfile, field('localhostProfile', relativePath)],
  'core.AppArmorProfile': [...localProfile, field('localhostProfile', nonEmpty)],
  'core.WindowsSecurityContextOptions': [
    field('gmsaCredentialSpecName', dnsSubdomain),
    fields(['gmsaCredentialSpec', 'runAsUserName'], nonEmpty),
  ],
};
