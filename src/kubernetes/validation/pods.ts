import { type Json, type JsonObject, asArray, asObject, asString } from '../../model/json';
import {
  type Check,
  type Checks,
  type Fault,
  type Site,
  all,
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
  when,
  whenIs,
  whenSet,
  within,
} from './checks';
import { resourceAmounts } from './containers';
import {
  atMostEntries,
  between,
  dnsLabel,
  dnsSubdomain,
  ipAddress,
  labelValue,
  matching,
  oneOf,
  positive,
  qualifiedName,
} from './formats';
import { labels, labelsAndAnnotations } from './metadata';

const CONTAINER_LISTS = ['containers', 'initContainers'];
const inContainers = (pattern: string): string[] => CONTAINER_LISTS.map((list) => `${list}.*.${pattern}`);

function* mountsHaveVolumes({ value, root }: Site): Generator<Fault> {
  const claimTemplates = root.kind === 'StatefulSet' ? select(root, 'spec.volumeClaimTemplates.*.metadata.name') : [];
  const volumes = new Set([...select(value, 'volumes.*.name'), ...claimTemplates].map(([, name]) => name));
  const uses = [...inContainers('volumeMounts.*.name'), ...inContainers('volumeDevices.*.name')];
  for (const [at, name] of uses.flatMap((pattern) => select(value, pattern))) {
    if (!volumes.has(name)) yield { at, says: `names the volume ${JSON.stringify(name)}, which the pod does not have` };
  }
}

const claimsAreDeclared: Check = ({ value }) => {
  const declared = new Set(select(value, 'resourceClaims.*.name').map(([, name]) => name));
  return inContainers('resources.claims.*.name')
    .flatMap((pattern) => select(value, pattern))
    .filter(([, name]) => !declared.has(name))
    .map(([at]) => ({ at, says: 'must be one of the resourceClaims of the pod' }));
};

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
const isSidecar = (container: JsonObject): boolean => container.restartPolicy !== undefined;
const weight = all(required('weight'), field('weight', between(1, 100)));
const searchDomain = matching(/^(?:\.|[a-z0-9_][-a-z0-9_.]*)$/, 'be a DNS name', 254);

export const podChecks: Checks = {
  'core.PodTemplateSpec': [labelsAndAnnotations, required('spec')],
  'core.PodSpec': [
    required('containers'),
    forbidden('ephemeralContainers'),
    when('', (_, { minor }) => minor < 34, forbidden('containers.*.restartPolicy')),
    when('in a pod with host processes', hasHostProcess, required('hostNetwork')),
    distinct(inContainers('name')),
    distinct('volumes.*.name'),
    distinct('containers.*.ports.*', hostPortOf),
    distinct('topologySpreadConstraints.*', spreadKeyOf),
    distinct('schedulingGates.*.name'),
    distinct('resourceClaims.*.name'),
    mountsHaveVolumes,
    claimsAreDeclared,
    sleepsEndInTime,
    within(
      'initContainers.*',
      field('restartPolicy', oneOf('Always')),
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
  'core.HostAlias': [required('ip'), field('ip', ipAddress), field('hostnames.*', dnsSubdomain)],
  'core.PodDNSConfig': [
    field('nameservers', atMostEntries(3)),
    field('nameservers.*', ipAddress),
    field('searches', atMostEntries(32)),
    field('searches.*', searchDomain),
    within('options.*', required('name')),
  ],
  'core.Toleration': [
    field('key', qualifiedName),
    when(
      'without a key',
      ({ key }) => !key,
      ensure('operator', 'must be Exists', ({ operator }) => operator === 'Exists'),
    ),
    whenIs('operator', 'Exists', forbidden('value')),
    unlessIs('operator', 'Exists', field('value', labelValue)),
    unlessIs('effect', 'NoExecute', forbidden('tolerationSeconds')),
  ],
  'core.TopologySpreadConstraint': [
    required('maxSkew', 'topologyKey', 'whenUnsatisfiable'),
    fields(['maxSkew', 'minDomains'], positive),
    unlessIs('whenUnsatisfiable', 'DoNotSchedule', forbidden('minDomains')),
    whenSet('matchLabelKeys', required('labelSelector')),
    field('matchLabelKeys.*', qualifiedName),
  ],
  'core.NodeSelector': [required('nodeSelectorTerms')],
  'core.NodeSelectorTerm': [
    within(
      'matchExpressions.*',
      required('key', 'operator'),
      field('key', qualifiedName),
      whenIs('operator', ['In', 'NotIn'], required('values')),
      whenIs('operator', ['Exists', 'DoesNotExist'], forbidden('values')),
      whenIs(
        'operator',
        ['Gt', 'Lt'],
        ensure('values', 'must have one entry', ({ values }) => asArray(values).length === 1),
      ),
    ),
    within(
      'matchFields.*',
      required('key', 'operator', 'values'),
      field('key', oneOf('metadata.name')),
      field('operator', oneOf('In', 'NotIn')),
      field('values', atMostEntries(1)),
    ),
  ],
  'core.NodeAffinity': [
    since(
      33,
      field(
        'requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchExpressions.*.values.*',
        labelValue,
      ),
    ),
  ],
  'core.PreferredSchedulingTerm': [weight],
  'core.WeightedPodAffinityTerm': [weight],
  'core.PodAffinityTerm': [
    required('topologyKey'),
    fields(['topologyKey', 'matchLabelKeys.*', 'mismatchLabelKeys.*'], qualifiedName),
    field('namespaces.*', dnsLabel),
    whenSet('matchLabelKeys', required('labelSelector')),
    whenSet('mismatchLabelKeys', required('labelSelector')),
  ],
};
