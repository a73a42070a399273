import { type Checks, field, forbidden, required, when, whenIs, whenSet, within } from './checks';
import { dnsSubdomain, oneOf, pathSegment } from './formats';

const RBAC_GROUP = 'rbac.authorization.k8s.io';

export const rbacChecks: Checks = {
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
};
