import { type Json, type JsonObject, asObject, asString, objectsIn, stringsIn } from '../../util/json';
import {
  type Check,
  type Checks,
  before,
  distinct,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  keysOf,
  required,
  select,
  since,
  unlessIs,
  valuesAt,
  when,
  whenIs,
  whenSet,
  withGate,
  within,
} from './checks';
import { resourceAmounts } from './containers';
import {
  atMostEntries,
  between,
  dnsLabel,
  dnsSubdomain,
  ipAddress,
  matching,
  oneOf,
  qualifiedName,
  text,
} from './formats';
import { labels, labelsAndAnnotations } from './metadata';
import { podAnnotations, templateAnnotations } from './pod-annotations';
import { strictAddresses } from './strict-addresses';

const IPC_SYSCTL = /^(?:kernel\.(?:sem|shm(?:all|max|mni|_rmid_forced)|msg(?:max|mnb|mni))$|fs\.mqueue\.)/;
const CONTAINER_LISTS = ['containers', 'initContainers'];
const inContainers = (pattern: string): string[] => CONTAINER_LISTS.map((list) => `${list}.*.${pattern}`);

export const containerNamesOf = (spec: Json | undefined): string[] =>
  stringsIn(inContainers('name').flatMap((pattern) => valuesAt(spec, pattern)));

const claimTemplatesOf = (root: JsonObject): Json[] =>
  root.kind === 'StatefulSet' ? valuesAt(root, 'spec.volumeClaimTemplates.*.metadata.name') : [];

const mountsHaveVolumes: Check = (site) => {
  const volumes = new Set([...valuesAt(site.value, 'volumes.*.name'), ...claimTemplatesOf(site.root)]);
  return fields(inContainers('volumeMounts.*.name'), (name) =>
    volumes.has(name) ? undefined : `names the volume ${JSON.stringify(name)}, which the pod does not have`,
  )(site);
};

const devicesHaveClaims: Check = (site) => {
  const claims = objectsIn(site.value.volumes).filter((volume) => volume.persistentVolumeClaim ?? volume.ephemeral);
  const names = new Set([...claims.map(({ name }) => name), ...claimTemplatesOf(site.root)]);
  return fields(inContainers('volumeDevices.*.name'), (name) =>
    names.has(name) ? undefined : 'must name a volume of the pod that comes from a claim',
  )(site);
};

const claimsAreDeclared: Check = (site) => {
  const declared = new Set(valuesAt(site.value, 'resourceClaims.*.name'));
  return fields(inContainers('resources.claims.*.name'), (name) =>
    declared.has(name) ? undefined : 'must be one of the resourceClaims of the pod',
  )(site);
};

const sharesNoSysctls = (host: string, names: RegExp): Check =>
  whenIs(
    host,
    true,
    field(
      'securityContext.sysctls.*.name',
      text((name) => (names.test(name.replaceAll('/', '.')) ? 'may not be set' : undefined)),
    ),
  );

const sleepsEndInTime: Check = (site) =>
  fields(
    inContainers('lifecycle.*.sleep.seconds'),
    between(0, Math.max(Number(site.value.terminationGracePeriodSeconds), 1)),
  )(site);

function hostPortOf(port: Json): string | undefined {
  const { hostPort, hostIP, protocol } = asObject(port);
  return typeof hostPort === 'number'
    ? `host port ${asString(hostIP) ?? ''}:${hostPort}/${asString(protocol)}`
    : undefined;
}

function spreadKeyOf(constraint: Json): string {
  const { topologyKey, whenUnsatisfiable } = asObject(constraint);
  return `${asString(topologyKey)} with ${asString(whenUnsatisfiable)}`;
}

const hasHostProcess = (spec: JsonObject): boolean =>
  ['securityContext', ...inContainers('securityContext')].some((context) =>
    select(spec, `${context}.windowsOptions.hostProcess`).some(([, on]) => on === true),
  );
const isSidecar = (container: JsonObject): boolean => container.restartPolicy === 'Always';
const searchDomain = matching(/^(?:\.|[a-z0-9_][-a-z0-9_.]*)$/, 'be a DNS name', 254);

export const podChecks: Checks = {
  'core.PodTemplateSpec': [labelsAndAnnotations, required('spec'), templateAnnotations],
  'core.Pod': [
    podAnnotations,
    within('spec', fields(inContainers('image'), matching(/^\S(?:.*\S)?$/s, 'not start or end with a space'))),
  ],
  'core.PodSpec': [
    required('containers'),
    forbidden('ephemeralContainers'),
    before(34, forbidden('containers.*.restartPolicy')),
    withGate(
      'ContainerRestartRules',
      ...['containers.*', 'initContainers.*'].map((list) =>
        within(
          list,
          field('restartPolicy', oneOf('Always', 'OnFailure', 'Never')),
          whenSet('restartPolicyRules', required('restartPolicy')),
        ),
      ),
    ),
    when('in a pod with host processes', hasHostProcess, required('hostNetwork')),
    distinct(inContainers('name')),
    distinct('volumes.*.name'),
    distinct('containers.*.ports.*', hostPortOf),
    distinct('topologySpreadConstraints.*', spreadKeyOf),
    distinct('schedulingGates.*.name'),
    distinct('resourceClaims.*.name'),
    mountsHaveVolumes,
    devicesHaveClaims,
    claimsAreDeclared,
    sleepsEndInTime,
    within(
      'initContainers.*',
      before(34, field('restartPolicy', oneOf('Always'))),
      when(
        'in an init container, unless its restartPolicy is Always',
        (container) => !isSidecar(container),
        forbidden('lifecycle', 'livenessProbe', 'readinessProbe', 'startupProbe'),
      ),
    ),
    whenIs(
      'hostNetwork',
      true,
      within(
        'containers.*.ports.*',
        ensure(
          'hostPort',
          'must equal containerPort',
          (port) => (port.hostPort ?? port.containerPort) === port.containerPort,
        ),
      ),
    ),
    since(29, sharesNoSysctls('hostNetwork', /^net\./), sharesNoSysctls('hostIPC', IPC_SYSCTL)),
    whenIs('hostUsers', false, forbidden('hostNetwork', 'hostPID', 'hostIPC')),
    whenIs('shareProcessNamespace', true, forbidden('hostPID')),
    whenIs('dnsPolicy', 'None', required('dnsConfig.nameservers')),
    whenIs(
      'os.name',
      'linux',
      forbidden('securityContext.windowsOptions', ...inContainers('securityContext.windowsOptions')),
    ),
    whenIs(
      'os.name',
      'windows',
      forbidden('hostPID', 'hostIPC', 'hostUsers', 'shareProcessNamespace'),
      ...['securityContext', ...inContainers('securityContext')].map((context) =>
        within(
          context,
          forbidden(
            'seLinuxOptions',
            'seccompProfile',
            'fsGroup',
            'sysctls',
            'runAsUser',
            'runAsGroup',
            'supplementalGroups',
          ),
          forbidden('capabilities', 'readOnlyRootFilesystem', 'privileged', 'allowPrivilegeEscalation'),
        ),
      ),
    ),
    unlessIs(
      'hostUsers',
      false,
      fields(inContainers('securityContext.procMount'), (mount) =>
        mount === 'Unmasked' ? 'cannot be Unmasked' : undefined,
      ),
    ),
    labels('nodeSelector'),
    resourceAmounts('overhead'),
    forbidden('resources.claims'),
    ...['requests', 'limits'].map((name) =>
      keysOf(`resources.${name}`, matching(/^(?:cpu|memory|hugepages-.+)$/, 'be cpu, memory or hugepages-SIZE')),
    ),
    fields(['serviceAccountName', 'nodeName', 'priorityClassName', 'runtimeClassName'], dnsSubdomain),
    fields(['hostname', 'subdomain'], dnsLabel),
    field('activeDeadlineSeconds', between(1, 2 ** 31 - 1)),
  ],
  'core.PodOS': [required('name'), field('name', oneOf('linux', 'windows'))],
  'core.PodReadinessGate': [required('conditionType'), field('conditionType', qualifiedName)],
  'core.PodSchedulingGate': [required('name'), field('name', qualifiedName)],
  'core.PodResourceClaim': [
    required('name'),
    field('name', dnsLabel),
    exactlyOne('resourceClaimName', 'resourceClaimTemplateName'),
    fields(['resourceClaimName', 'resourceClaimTemplateName'], dnsSubdomain),
  ],
  'core.HostAlias': [required('ip'), field('ip', ipAddress), strictAddresses('ip'), field('hostnames.*', dnsSubdomain)],
  'core.PodDNSConfig': [
    field('nameservers', atMostEntries(3)),
    field('nameservers.*', ipAddress),
    strictAddresses('nameservers.*'),
    field('searches', atMostEntries(32)),
    field('searches.*', searchDomain),
    within('options.*', required('name')),
  ],
};
