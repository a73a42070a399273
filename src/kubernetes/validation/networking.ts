import { BlockList, isIP } from 'node:net';
import { type Json, type JsonObject, asArray, asObject, asString } from '../../model/json';
import { valueAt } from '../../model/path';
import { hasHealthCheck, hasNodePorts, isExternallyReachable } from '../server/service';
import {
  type Check,
  type Checks,
  type Fault,
  type Site,
  type Test,
  atLeastOne,
  atMostOne,
  distinct,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  onCreate,
  required,
  unlessIs,
  when,
  whenIs,
  whenSet,
  within,
} from './checks';
import {
  atMostEntries,
  between,
  cidr,
  dnsLabel,
  dnsSubdomain,
  domainPrefixed,
  ipAddress,
  ipVersionOf,
  matching,
  oneOf,
  orEmpty,
  pathSegment,
  port,
  portName,
  portNumberOrName,
  qualifiedName,
  serviceName,
  text,
} from './formats';
import { labels } from './metadata';

const isHeadless = (spec: JsonObject): boolean => valueAt(spec, ['clusterIPs', 0]) === 'None';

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

const host: Test = (name, minor) =>
  ipVersionOf(name) ? 'must be a DNS name, not an IP address' : wildcardHost(name, minor);
const wildcardHost = text((name, minor) => dnsSubdomain(name.replace(/^\*\./, ''), minor));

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

export const networkingChecks: Checks = {
  'core.ServiceSpec': [
    when('', (spec) => !isHeadless(spec) && spec.type !== 'ExternalName', required('ports')),
    namesAmongSeveral,
    distinct('ports.*.name'),
    distinct('ports.*', withProtocol('port')),
    distinct('ports.*', withProtocol('nodePort')),
    labels('selector'),
    field('clusterIPs.*', (address, minor) => (address === 'None' ? undefined : ipAddress(address, minor))),
    fields(['clusterIPs', 'ipFamilies'], atMostEntries(2)),
    distinct('ipFamilies.*'),
    field('ipFamilies.*', oneOf('IPv4', 'IPv6')),
    ensure('clusterIPs', 'must start with clusterIP', (spec) => valueAt(spec, ['clusterIPs', 0]) === spec.clusterIP),
    when(
      'when type is NodePort or LoadBalancer',
      hasNodePorts,
      ensure('clusterIP', 'cannot be None', (spec) => !isHeadless(spec)),
    ),
    whenIs('type', 'ClusterIP', forbidden('ports.*.nodePort')),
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
    field(
      'loadBalancerSourceRanges.*',
      text((range, minor) => cidr(range.trim(), minor)),
    ),
    field('loadBalancerClass', qualifiedName),
    field('externalIPs.*', ipAddress, routable),
    field('internalTrafficPolicy', oneOf('Cluster', 'Local')),
    field('trafficDistribution', oneOf('PreferClose', 'PreferSameZone', 'PreferSameNode')),
    field('sessionAffinityConfig.clientIP.timeoutSeconds', between(1, 86400)),
  ],
  'core.ServicePort': [
    required('port'),
    field('port', port),
    field('nodePort', inNodePortRange),
    field('name', dnsLabel),
    field('targetPort', portNumberOrName),
    field('appProtocol', qualifiedName),
  ],
  'core.EndpointSubset': [atLeastOne('addresses', 'notReadyAddresses'), namesAmongSeveral],
  'core.EndpointAddress': [
    required('ip'),
    field('ip', ipAddress, routable),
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
  'discovery.Endpoint': [required('addresses'), field('hostname', dnsLabel), field('nodeName', dnsSubdomain)],
  'discovery.EndpointPort': [field('name', orEmpty(dnsLabel)), field('appProtocol', qualifiedName)],

  'networking.IngressSpec': [
    atLeastOne('defaultBackend', 'rules'),
    field('ingressClassName', dnsSubdomain),
    field('rules.*.host', host),
    field('tls.*.hosts.*', wildcardHost),
    field('tls.*.secretName', dnsSubdomain),
  ],
  'networking.Ingress': [
    onCreate(
      ensure('spec.ingressClassName', 'must equal the annotation kubernetes.io/ingress.class', (ingress, { minor }) => {
        const annotated = valueAt(ingress, ['metadata', 'annotations', 'kubernetes.io/ingress.class']);
        const named = valueAt(ingress, 'spec.ingressClassName');
        return annotated === undefined || named === undefined || (minor >= 27 && annotated === named);
      }),
    ),
  ],
  'networking.HTTPIngressRuleValue': [required('paths')],
  'networking.HTTPIngressPath': [
    required('pathType'),
    field('path', matching(/^\//, 'start with /')),
    whenIs(
      'pathType',
      ['Exact', 'Prefix'],
      required('path'),
      field('path', matching(/^(?!.*(?:\/\/|\/\.\.?(?:\/|$)|%2[fF]))/, 'not contain //, /./, /../ or %2F')),
    ),
  ],
  'networking.IngressBackend': [
    exactlyOne('service', 'resource'),
    within(
      'resource',
      required('kind', 'name'),
      fields(['kind', 'name'], pathSegment),
      field('apiGroup', dnsSubdomain),
    ),
  ],
  'networking.IngressServiceBackend': [required('name'), field('name', serviceName)],
  'networking.ServiceBackendPort': [exactlyOne('name', 'number'), field('name', portName), field('number', port)],
  'networking.IngressClassSpec': [required('controller'), field('controller', domainPrefixed)],
  'networking.IngressClassParametersReference': [
    required('kind', 'name'),
    field('apiGroup', dnsSubdomain),
    field('scope', oneOf('Cluster', 'Namespace')),
    whenIs('scope', 'Namespace', required('namespace'), field('namespace', dnsLabel)),
    whenIs('scope', 'Cluster', forbidden('namespace')),
  ],
  'networking.NetworkPolicySpec': [
    field('policyTypes', atMostEntries(2)),
    field('policyTypes.*', oneOf('Ingress', 'Egress')),
  ],
  'networking.NetworkPolicyPeer': [
    atLeastOne('podSelector', 'namespaceSelector', 'ipBlock'),
    atMostOne('ipBlock', 'podSelector'),
    atMostOne('ipBlock', 'namespaceSelector'),
  ],
  'networking.NetworkPolicyPort': [
    field('port', portNumberOrName),
    field('endPort', port),
    whenSet(
      'endPort',
      ensure(
        'port',
        'must be a number that is not above it',
        (entry) => typeof entry.port === 'number' && entry.port <= Number(entry.endPort),
      ),
    ),
  ],
  'networking.IPBlock': [required('cidr'), fields(['cidr', 'except.*'], cidr), exceptionsLieInside],
};

function exceptionsLieInside(site: Site): Iterable<Fault> {
  const [network = '', bits] = (asString(site.value.cidr) ?? '').split('/');
  if (cidr(site.value.cidr ?? '', site.minor) || !isIP(network)) return [];
  const family = isIP(network) === 4 ? 'ipv4' : 'ipv6';
  const block = new BlockList();
  block.addSubnet(network, Number(bits), family);
  const isInside = text((range) => {
    const [address = '', length] = range.split('/');
    return !isIP(address) || (block.check(address, family) && Number(length) > Number(bits))
      ? undefined
      : 'must lie strictly inside cidr';
  });
  return field('except.*', isInside)(site);
}
