import {
  type Checks,
  atLeastOne,
  before,
  ensure,
  field,
  fields,
  forbidden,
  required,
  unlessIs,
  whenIs,
  within,
} from './checks';
import { between, dnsLabel, dnsSubdomain, matching, nonNegative, oneOf, positive, wildcardAlone } from './formats';

const verb = oneOf('*', 'get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection', 'proxy');

export const flowControlChecks: Checks = {
  'flowcontrol.FlowSchema': [unlessIs('metadata.name', 'exempt', field('spec.matchingPrecedence', between(2, 10000)))],
  'flowcontrol.FlowSchemaSpec': [
    required('priorityLevelConfiguration.name'),
    field('priorityLevelConfiguration.name', dnsSubdomain),
    within('distinguisherMethod', required('type'), field('type', oneOf('ByUser', 'ByNamespace'))),
  ],
  'flowcontrol.PolicyRulesWithSubjects': [required('subjects'), atLeastOne('resourceRules', 'nonResourceRules')],
  'flowcontrol.Subject': [
    required('kind'),
    field('kind', oneOf('ServiceAccount', 'User', 'Group')),
    ...Object.entries({ ServiceAccount: 'serviceAccount', User: 'user', Group: 'group' }).flatMap(([kind, name]) => [
      whenIs('kind', kind, required(`${name}.name`)),
      unlessIs('kind', kind, forbidden(name)),
    ]),
  ],
  'flowcontrol.ServiceAccountSubject': [
    required('namespace'),
    field('namespace', dnsLabel),
    unlessIs('name', '*', field('name', dnsSubdomain)),
  ],
  'flowcontrol.NonResourcePolicyRule': [
    required('verbs', 'nonResourceURLs'),
    fields(['verbs', 'nonResourceURLs'], wildcardAlone),
    field('verbs.*', verb),
    field(
      'nonResourceURLs.*',
      matching(/^(?:\*$|\/)/, 'start with /'),
      matching(/^(?!.*(?: |\/\/))/, 'not contain a space or //'),
    ),
  ],
  'flowcontrol.ResourcePolicyRule': [
    unlessIs('clusterScope', true, required('namespaces')),
    field('verbs.*', verb),
    field('namespaces.*', (name, minor) => (name === '*' ? undefined : dnsLabel(name, minor))),
    required('verbs', 'apiGroups', 'resources'),
    fields(['verbs', 'apiGroups', 'resources', 'namespaces'], wildcardAlone),
  ],
  'flowcontrol.PriorityLevelConfigurationSpec': [
    required('type'),
    field('type', oneOf('Limited', 'Exempt')),
    whenIs('type', 'Limited', required('limited'), forbidden('exempt')),
    whenIs('type', 'Exempt', forbidden('limited')),
  ],
  'flowcontrol.PriorityLevelConfiguration': [unlessIs('metadata.name', 'exempt', field('spec.type', oneOf('Limited')))],
  'flowcontrol.LimitedPriorityLevelConfiguration': [
    fields(['nominalConcurrencyShares', 'borrowingLimitPercent'], nonNegative),
    before(30, field('nominalConcurrencyShares', positive)),
    field('lendablePercent', between(0, 100)),
  ],
  'flowcontrol.LimitResponse': [
    required('type'),
    field('type', oneOf('Queue', 'Reject')),
    whenIs('type', 'Queue', required('queuing')),
    whenIs('type', 'Reject', forbidden('queuing')),
  ],
  'flowcontrol.QueuingConfiguration': [
    fields(['handSize', 'queues', 'queueLengthLimit'], positive),
    ensure('handSize', 'must not be above queues', ({ handSize, queues }) => Number(handSize) <= Number(queues)),
    ensure(
      'handSize',
      'is too large for so many queues: a hand must be drawn from 60 bits',
      ({ handSize, queues }) => Math.log2(Math.max(Number(queues), 1)) * Number(handSize) <= 60,
    ),
  ],
};
