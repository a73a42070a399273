import { type Json, type JsonObject, asString, stringsIn } from '../../model/json';
import { valueAt } from '../../model/path';
import {
  type Checks,
  type Test,
  atLeastOne,
  distinct,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  required,
  unlessIs,
  when,
  whenIs,
  whenSet,
  within,
} from './checks';
import {
  between,
  dnsLabel,
  dnsSubdomain,
  matching,
  nonEmpty,
  oneOf,
  pathSegment,
  port,
  qualifiedName,
  serviceName,
  text,
} from './formats';

const RBAC_GROUP = 'rbac.authorization.k8s.io';

const wildcardAlone: Test = (list) =>
  stringsIn(list).includes('*') && stringsIn(list).length > 1 ? 'cannot have other entries beside *' : undefined;

const admissionRule = [
  required('apiGroups', 'apiVersions', 'operations', 'resources'),
  fields(['apiGroups', 'apiVersions', 'operations'], wildcardAlone),
  fields(['apiVersions.*', 'resources.*'], nonEmpty),
  field('operations.*', oneOf('*', 'CREATE', 'UPDATE', 'DELETE', 'CONNECT')),
  field('scope', oneOf('*', 'Cluster', 'Namespaced')),
];

const webhook = [
  required('name', 'sideEffects', 'admissionReviewVersions'),
  field('name', dnsSubdomain, matching(/\..*\./, 'have at least three parts, such as check.example.com')),
  field('sideEffects', oneOf('None', 'NoneOnDryRun')),
  field('reinvocationPolicy', oneOf('Never', 'IfNeeded')),
  field('timeoutSeconds', between(1, 30)),
  field('admissionReviewVersions', (versions) =>
    stringsIn(versions).some(isReviewVersion) ? undefined : 'must have v1 or v1beta1',
  ),
  field('admissionReviewVersions.*', serviceName),
  distinct('admissionReviewVersions.*'),
  distinct('matchConditions.*.name'),
];

function isReviewVersion(version: string): boolean {
  return version === 'v1' || version === 'v1beta1';
}

const clientConfig = [
  exactlyOne('url', 'service'),
  field(
    'url',
    matching(/^https:\/\/[^/@?#]+(?:\/[^?#]*)?\??#?$/i, 'be an https address without user, query or fragment'),
  ),
  within(
    'service',
    required('name', 'namespace'),
    field('port', port),
    field('path', matching(/^(?:\/[a-z0-9][-a-z0-9.]*)*\/?$/, 'be a path of lower-case DNS names after /')),
  ),
];

const isNamed =
  (first: string, second: string) =>
  (object: JsonObject): boolean => {
    const part = (path: string): Json | undefined => valueAt(object, path);
    return part('metadata.name') === `${asString(part(first)) ?? ''}.${asString(part(second)) ?? ''}`;
  };

/** RBAC, admission and the APIs that extend the server. */
export const accessChecks: Checks = {
  'rbac.PolicyRule': [
    required('verbs'),
    whenSet('nonResourceURLs', forbidden('apiGroups', 'resources', 'resourceNames')),
    when('', (rule) => !rule.nonResourceURLs, required('apiGroups', 'resources')),
  ],
  'rbac.Role': [forbidden('rules.*.nonResourceURLs')],
  'rbac.AggregationRule': [required('clusterRoleSelectors')],
  'rbac.RoleRef': [required('kind', 'name'), field('apiGroup', oneOf(RBAC_GROUP)), field('name', pathSegment)],
  'rbac.RoleBinding': [field('roleRef.kind', oneOf('Role', 'ClusterRole'))],
  'rbac.ClusterRoleBinding': [
    field('roleRef.kind', oneOf('ClusterRole')),
    within('subjects.*', whenIs('kind', 'ServiceAccount', required('namespace'))),
  ],
  'rbac.Subject': [
    required('kind', 'name'),
    field('kind', oneOf('ServiceAccount', 'User', 'Group')),
    whenIs('kind', 'ServiceAccount', forbidden('apiGroup'), field('name', dnsSubdomain)),
    whenIs('kind', ['User', 'Group'], field('apiGroup', oneOf(RBAC_GROUP))),
  ],

  'admissionregistration.ValidatingWebhookConfiguration': [distinct('webhooks.*.name')],
  'admissionregistration.MutatingWebhookConfiguration': [distinct('webhooks.*.name')],
  'admissionregistration.ValidatingWebhook': webhook,
  'admissionregistration.MutatingWebhook': webhook,
  'admissionregistration.WebhookClientConfig': clientConfig,
  'admissionregistration.RuleWithOperations': admissionRule,
  'admissionregistration.NamedRuleWithOperations': admissionRule,
  'admissionregistration.MatchCondition': [required('name', 'expression'), field('name', qualifiedName)],
  'admissionregistration.ValidatingAdmissionPolicySpec': [
    required('matchConstraints.resourceRules'),
    atLeastOne('validations', 'auditAnnotations'),
    within(
      'validations.*',
      required('expression'),
      field('reason', oneOf('Forbidden', 'Invalid', 'RequestEntityTooLarge')),
    ),
    within('variables.*', required('name', 'expression')),
    within('auditAnnotations.*', required('key', 'valueExpression')),
    within('paramKind', required('apiVersion', 'kind')),
  ],
  'admissionregistration.ValidatingAdmissionPolicyBindingSpec': [
    required('policyName', 'validationActions'),
    field('policyName', dnsSubdomain),
    distinct('validationActions.*'),
    field('validationActions', (actions) =>
      ['Deny', 'Warn'].every((action) => stringsIn(actions).includes(action))
        ? 'cannot have both Deny and Warn'
        : undefined,
    ),
    within(
      'paramRef',
      exactlyOne('name', 'selector'),
      required('parameterNotFoundAction'),
      field('parameterNotFoundAction', oneOf('Allow', 'Deny')),
    ),
  ],

  'apiregistration.APIService': [
    ensure('metadata.name', 'must be spec.version, a dot and spec.group', isNamed('spec.version', 'spec.group')),
    within(
      'spec',
      required('groupPriorityMinimum', 'versionPriority'),
      field('groupPriorityMinimum', between(1, 20000)),
      field('versionPriority', between(1, 1000)),
      within('service', required('name', 'namespace'), field('port', port)),
      whenIs('insecureSkipTLSVerify', true, forbidden('caBundle')),
      when('without a service', ({ service }) => !service, forbidden('caBundle', 'insecureSkipTLSVerify')),
    ),
  ],
  // The schemas and versions of a CRD are judged in kubernetes/crd.
  'apiextensions.CustomResourceDefinition': [
    ensure(
      'metadata.name',
      'must be spec.names.plural, a dot and spec.group',
      isNamed('spec.names.plural', 'spec.group'),
    ),
    within(
      'spec',
      required('group', 'scope', 'names.plural', 'names.kind'),
      field('scope', oneOf('Namespaced', 'Cluster')),
      fields(
        ['names.kind', 'names.listKind'],
        text((kind, minor) => serviceName(kind.toLowerCase(), minor)),
      ),
      fields(['names.plural', 'names.singular', 'names.shortNames.*', 'names.categories.*'], serviceName),
      within(
        'conversion',
        required('strategy'),
        field('strategy', oneOf('None', 'Webhook')),
        whenIs('strategy', 'Webhook', required('webhook.clientConfig', 'webhook.conversionReviewVersions')),
        whenIs('strategy', 'None', forbidden('webhook.clientConfig')),
      ),
    ),
  ],
  'apiextensions.WebhookClientConfig': clientConfig,

  'flowcontrol.FlowSchemaSpec': [
    required('priorityLevelConfiguration.name'),
    field('matchingPrecedence', between(0, 10000)),
    field('distinguisherMethod.type', oneOf('ByUser', 'ByNamespace')),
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
    field('nonResourceURLs.*', matching(/^(?:\*$|\/)/, 'start with /')),
  ],
  'flowcontrol.ResourcePolicyRule': [
    unlessIs('clusterScope', true, required('namespaces')),
    field(
      'verbs.*',
      oneOf('*', 'get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection', 'proxy'),
    ),
    required('verbs', 'apiGroups', 'resources'),
    fields(['verbs', 'apiGroups', 'resources', 'namespaces'], wildcardAlone),
  ],
  'flowcontrol.PriorityLevelConfigurationSpec': [
    required('type'),
    field('type', oneOf('Limited', 'Exempt')),
    whenIs('type', 'Limited', required('limited')),
  ],
};
