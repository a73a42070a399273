import { type Json, asArray, asObject, asString } from '../../util/json';
import { valueAt } from '../../util/path';
import { ALLOCATED_ADDRESS, hasHealthCheck, hasNodePorts, isExternallyReachable, isHeadless } from '../server/service';
import {
  type Check,
  type Checks,
  type Fault,
  type Site,
  type Test,
  annotation,
  atLeastOne,
  distinct,
  ensure,
  field,
  fields,
  forbidden,
  required,
  select,
  since,
  unlessIs,
  when,
  whenIs,
  within,
} from './checks';
import {
  atMostEntries,
  between,
  cidr,
  dnsLabel,
  dnsSubdomain,
  ipAddress,
  ipVersionOf,
  labelValue,
  matching,
  oneOf,
  orEmpty,
  port,
  portNumberOrName,
  qualifiedName,
  text,
} from './formats';
import { labels } from './metadata';
import { strictAddresses } from './strict-addresses';

const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';
const TOPOLOGY_HINTS = 'service.kubernetes.io/topology-aware-hints';

const withProtocol =
  (name: string) =>
  (entry: Json): string | undefined => {
    const { [name]: number, protocol } = asObject(entry);
    return typeof number === 'number' ? `${number}/${asString(protocol)}` : undefined;
  };

const namesAmongSeveral: Check = when(
  'when there are several ports',
  ({ ports }) => asArray(ports).length > 1,
  within('ports.*', required('name')),
);

const routable = matching(
  /^(?!127\.|169\.254\.|0\.0\.0\.0$|::1?$)/,
  'not be a loopback, link-local or unspecified address',
);

const inNodePortRange: Test = (number, minor) =>
  between(30000, 32767)(number, minor)?.concat(', unless the cluster has widened that range');

const addressesOf = (version: number): Check =>
  whenIs(
    'addressType',
    `IPv${version}`,
    field(
      'endpoints.*.addresses.*',
      (address) => (ipVersionOf(address) === version ? undefined : `must be an IPv${version} address`),
      routable,
    ),
  );

const sourceRange = text((range, minor) => cidr(range.trim(), minor));
const sourceRanges = text((list, minor) =>
  list.trim()
    ? list
        .split(',')
        .map((range) => sourceRange(range, minor))
        .find(Boolean)
    : undefined,
);

const topologyAnnotationsAgree: Check = (site) => {
  const hints = valueAt(site.value, ['metadata', 'annotations', TOPOLOGY_HINTS]);
  return annotation('service.kubernetes.io/topology-mode', (mode) =>
    mode === (hints ?? mode) ? undefined : `must equal ${TOPOLOGY_HINTS}`,
  )(site);
};

function* addressesMatchFamilies({ value }: Site): Generator<Fault> {
  for (const [at, family] of select(value, 'ipFamilies.*')) {
    const address = valueAt(value, ['clusterIPs', ...at.slice(1)]);
    const version = address === ALLOCATED_ADDRESS ? 0 : ipVersionOf(address);
    if (version && family !== `IPv${version}`) yield { at, says: `must be IPv${version}, as the cluster IP is` };
  }
}

/** A headless Service with no selector gets both families on any cluster, unless it asks for a single stack. */
const keepsSecondFamily = ensure(
  'ipFamilies',
  'may lose its second family only with ipFamilyPolicy SingleStack',
  (spec, { current }) => {
    const old = asObject(current?.spec);
    const gotBoth = isHeadless(old) && !old.selector && old.ipFamilyPolicy !== 'SingleStack';
    const hadTwo = gotBoth || asArray(old.ipFamilies).length > 1;
    return !hadTwo || asArray(spec.ipFamilies).length !== 1 || spec.ipFamilyPolicy === 'SingleStack';
  },
);

/** Services and their endpoints. */
export const serviceChecks: Checks = {
  'core.Service': [
    since(27, topologyAnnotationsAgree),
    unlessIs(
      'spec.type',
      'LoadBalancer',
      annotation(SOURCE_RANGES, () => 'may not be set'),
    ),
    when('', (service) => !valueAt(service, 'spec.loadBalancerSourceRanges'), annotation(SOURCE_RANGES, sourceRanges)),
  ],
  'core.ServiceSpec': [
    when('', (spec) => !isHeadless(spec) && spec.type !== 'ExternalName', required('ports')),
    namesAmongSeveral,
    distinct('ports.*.name'),
    distinct('ports.*', withProtocol('port')),
    distinct('ports.*', withProtocol('nodePort')),
    labels('selector'),
    field('clusterIPs.*', (address, minor) => (address === 'None' ? undefined : ipAddress(address, minor))),
    fields(['clusterIPs', 'ipFamilies'], atMostEntries(2)),
    whenIs('clusterIP', 'None', field('clusterIPs', atMostEntries(1))),
    whenIs(
      'ipFamilyPolicy',
      'SingleStack',
      fields(['clusterIPs', 'ipFamilies'], (list) =>
        asArray(list).length > 1 ? 'may have only one entry' : undefined,
      ),
    ),
    addressesMatchFamilies,
    keepsSecondFamily,
    distinct('ipFamilies.*'),
    field('ipFamilies.*', oneOf('IPv4', 'IPv6')),
    ensure('clusterIPs', 'must start with clusterIP', (spec) => valueAt(spec, ['clusterIPs', 0]) === spec.clusterIP),
    when(
      'when type is NodePort or LoadBalancer',
      hasNodePorts,
      ensure('clusterIP', 'cannot be None', (spec) => !isHeadless(spec)),
    ),
    whenIs('type', 'ClusterIP', forbidden('ports.*.nodePort')),
    when('', hasNodePorts, field('ports.*.nodePort', inNodePortRange)),
    whenIs(
      'type',
      'ExternalName',
      required('externalName'),
      field(
        'externalName',
        text((name, minor) => dnsSubdomain(name.replace(/\.$/, ''), minor)),
      ),
      forbidden('clusterIP', 'ipFamilies', 'ipFamilyPolicy'),
    ),
    unlessIs(
      'type',
      'LoadBalancer',
      forbidden('loadBalancerSourceRanges', 'loadBalancerClass', 'allocateLoadBalancerNodePorts'),
    ),
    when(
      'on a Service that is not reachable from outside',
      (spec, { minor }) => !isExternallyReachable(spec, minor),
      forbidden('externalTrafficPolicy'),
    ),
    when(
      'unless a LoadBalancer has externalTrafficPolicy Local',
      (spec) => !hasHealthCheck(spec),
      forbidden('healthCheckNodePort'),
    ),
    field('healthCheckNodePort', port),
    field('loadBalancerSourceRanges.*', sourceRange),
    field('loadBalancerClass', qualifiedName),
    field('externalIPs.*', ipAddress, routable),
    strictAddresses('clusterIPs.*', 'externalIPs.*', 'loadBalancerSourceRanges.*'),
    field('internalTrafficPolicy', oneOf('Cluster', 'Local')),
    field('trafficDistribution', oneOf('PreferClose', 'PreferSameZone', 'PreferSameNode')),
    field('sessionAffinityConfig.clientIP.timeoutSeconds', between(1, 86400)),
  ],
  'core.ServicePort': [
    required('port'),
    field('port', port),
    field('name', dnsLabel),
    field('targetPort', portNumberOrName),
    field('appProtocol', qualifiedName),
  ],
  'core.EndpointSubset': [atLeastOne('addresses', 'notReadyAddresses'), namesAmongSeveral],
  'core.EndpointAddress': [
    required('ip'),
    field('ip', ipAddress, routable),
    strictAddresses('ip'),
    field('hostname', dnsLabel),
    field('nodeName', dnsSubdomain),
  ],
  'core.EndpointPort': [
    required('port'),
    field('port', port),
    field('name', dnsLabel),
    field('appProtocol', qualifiedName),
  ],
  'discovery.EndpointSlice': [
    required('addressType'),
    addressesOf(4),
    addressesOf(6),
    whenIs(
      'addressType',
      'FQDN',
      field('endpoints.*.addresses.*', dnsSubdomain, matching(/\./, 'have at least two parts')),
    ),
    distinct('ports.*', (entry) => asObject(entry).name ?? ''),
  ],
  'discovery.Endpoint': [
    required('addresses'),
    strictAddresses('addresses.*'),
    field('hostname', dnsLabel),
    field('nodeName', dnsSubdomain),
  ],
  'discovery.EndpointHints': [
    field('forZones.*.name', labelValue),
    distinct('forZones.*', (zone) => asObject(zone).name ?? ''),
    within('forNodes.*', required('name'), field('name', dnsSubdomain)),
    distinct('forNodes.*.name'),
  ],
  'discovery.EndpointPort': [field('name', orEmpty(dnsLabel)), field('appProtocol', qualifiedName)],
};
