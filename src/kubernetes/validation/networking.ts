import { BlockList, isIP } from 'node:net';
import { asString } from '../../util/json';
import { valueAt } from '../../util/path';
import {
  type Checks,
  type Fault,
  type Site,
  type Test,
  atLeastOne,
  atMostOne,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  onCreate,
  required,
  whenIs,
  whenSet,
  within,
} from './checks';
import {
  atMostEntries,
  cidr,
  dnsLabel,
  dnsSubdomain,
  domainPrefixed,
  ipVersionOf,
  matching,
  oneOf,
  pathSegment,
  port,
  portName,
  portNumberOrName,
  text,
} from './formats';
import { startsWithLetter } from './metadata';
import { strictAddresses } from './strict-addresses';

const host: Test = (name, minor) =>
  ipVersionOf(name) ? 'must be a DNS name, not an IP address' : wildcardHost(name, minor);
const wildcardHost = text((name, minor) => dnsSubdomain(name.replace(/^\*\./, ''), minor));

/** Ingresses and network policies. */
export const networkingChecks: Checks = {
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
  'networking.IngressServiceBackend': [required('name'), field('name', dnsLabel), startsWithLetter('name')],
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
  'networking.IPBlock': [
    required('cidr'),
    fields(['cidr', 'except.*'], cidr),
    strictAddresses('cidr', 'except.*'),
    exceptionsLieInside,
  ],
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
