import { stringsIn } from '../../util/json';
import { type Checks, atLeastOne, distinct, exactlyOne, field, fields, required, within } from './checks';
import {
  between,
  dnsSubdomain,
  evaluatesTo,
  kindName,
  matching,
  nonEmpty,
  oneOf,
  orEmpty,
  pathSegment,
  port,
  qualifiedName,
  serviceName,
  text,
  wildcardAlone,
} from './formats';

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
    stringsIn(versions).some((version) => ['v1', 'v1beta1'].includes(version)) ? undefined : 'must have v1 or v1beta1',
  ),
  field('admissionReviewVersions.*', serviceName),
  distinct('admissionReviewVersions.*'),
  distinct('matchConditions.*.name'),
];

export const clientConfig = [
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

const groupVersion = text((written, minor) => {
  const [version = '', group = ''] = written.split('/').reverse();
  return serviceName(version, minor) ?? orEmpty(dnsSubdomain)(group, minor);
});

export const admissionChecks: Checks = {
  'admissionregistration.ValidatingWebhookConfiguration': [distinct('webhooks.*.name')],
  'admissionregistration.MutatingWebhookConfiguration': [distinct('webhooks.*.name')],
  'admissionregistration.ValidatingWebhook': webhook,
  'admissionregistration.MutatingWebhook': webhook,
  'admissionregistration.WebhookClientConfig': clientConfig,
  'admissionregistration.RuleWithOperations': admissionRule,
  'admissionregistration.NamedRuleWithOperations': [
    ...admissionRule,
    distinct('resourceNames.*'),
    field('resourceNames.*', pathSegment),
  ],
  'admissionregistration.MatchCondition': [
    required('name', 'expression'),
    field('name', qualifiedName),
    field('expression', evaluatesTo('bool')),
  ],
  'admissionregistration.ValidatingAdmissionPolicySpec': [
    required('matchConstraints.resourceRules'),
    atLeastOne('validations', 'auditAnnotations'),
    within(
      'validations.*',
      required('expression'),
      field('expression', evaluatesTo('bool')),
      field('messageExpression', evaluatesTo('string')),
      field('reason', oneOf('Forbidden', 'Invalid', 'RequestEntityTooLarge')),
    ),
    within(
      'variables.*',
      required('name', 'expression'),
      field('name', matching(/^[A-Za-z_]\w*$/, 'be a CEL identifier')),
    ),
    within(
      'auditAnnotations.*',
      required('key', 'valueExpression'),
      field('key', qualifiedName),
      field('valueExpression', evaluatesTo('string')),
    ),
    distinct('auditAnnotations.*.key'),
    distinct('matchConditions.*.name'),
    within('paramKind', required('apiVersion', 'kind'), field('apiVersion', groupVersion), field('kind', kindName)),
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
      field('name', pathSegment),
      required('parameterNotFoundAction'),
      field('parameterNotFoundAction', oneOf('Allow', 'Deny')),
    ),
  ],
};
