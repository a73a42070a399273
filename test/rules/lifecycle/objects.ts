import { runRules } from '../../../src/rules/run';
import { findingsOf, upgradeOf } from '../../support/upgrade';

// Small manifests for the tests of what leaves a release and what leans on it.

export function object(apiVersion, kind, name, { metadata = {}, ...rest } = {}) {
  return { apiVersion, kind, metadata: { name, ...metadata }, ...rest };
}

export function annotated(manifest, annotations) {
  return {
    ...manifest,
    metadata: { ...manifest.metadata, annotations: { ...manifest.metadata.annotations, ...annotations } },
  };
}

export const kept = (manifest) => annotated(manifest, { 'helm.sh/resource-policy': 'keep' });

export function hook(manifest, events, policy = undefined) {
  return annotated(manifest, { 'helm.sh/hook': events, 'helm.sh/hook-delete-policy': policy });
}

export const configMap = (name, data = { mode: 'live' }) => object('v1', 'ConfigMap', name, { data });
export const secret = (name, stringData) => object('v1', 'Secret', name, { stringData });
export const account = (name) => object('v1', 'ServiceAccount', name);

export function claim(name) {
  return object('v1', 'PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
}

export function service(name, ports = [{ name: 'web', port: 80 }], labels = { app: 'shop' }) {
  return object('v1', 'Service', name, { metadata: { labels }, spec: { ports, selector: { app: 'shop' } } });
}

export function deployment(name, { labels = { app: 'shop' }, container = {}, pod = {}, spec = {} } = {}) {
  const template = {
    metadata: { labels },
    spec: { containers: [{ name: 'app', image: 'shop:1.0.0', ...container }], ...pod },
  };
  return object('apps/v1', 'Deployment', name, { spec: { selector: { matchLabels: labels }, template, ...spec } });
}

export function statefulSet(name, { template = 'data', image = 'shop:1.0.0', spec = {} } = {}) {
  const container = { image, volumeMounts: [{ name: template, mountPath: '/data' }] };
  const volumeClaimTemplates = [{ metadata: { name: template } }];
  return { ...deployment(name, { container, spec: { volumeClaimTemplates, ...spec } }), kind: 'StatefulSet' };
}

export function crd(served = ['v1'], group = 'example.com') {
  const schema = { openAPIV3Schema: { type: 'object' } };
  const versions = served.map((name, index) => ({ name, served: true, storage: index === 0, schema }));
  const spec = { group, scope: 'Namespaced', names: { kind: 'Cart', plural: 'carts' }, versions };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `carts.${group}`, { spec });
}

const RBAC = 'rbac.authorization.k8s.io';

export const allow = (verbs, resources, group = '', more = {}) => ({
  apiGroups: [group],
  resources: resources.split(' '),
  verbs: verbs.split(' '),
  ...more,
});
export const role = (name, ...rules) => object(`${RBAC}/v1`, 'Role', name, { rules });
export const clusterRole = (name, ...rules) => object(`${RBAC}/v1`, 'ClusterRole', name, { rules });

/** Binds service accounts of namespace `team`. `to` is a role, or the name of a ClusterRole. */
export function binding(name, to, accounts, kind = 'RoleBinding') {
  const roleRef = { apiGroup: RBAC, kind: to.kind ?? 'ClusterRole', name: to.metadata?.name ?? to };
  const subjects = [accounts].flat().map((one) => ({ kind: 'ServiceAccount', name: one, namespace: 'team' }));
  return object(`${RBAC}/v1`, kind, name, { roleRef, subjects });
}

/** `rule effect name` for each finding, to compare whole sets at a glance. */
export function summaryOf(rules, parts) {
  return findingsOf(rules, parts).map(({ rule, effect, resource }) =>
    `${rule} ${effect} ${resource?.name ?? ''}`.trim(),
  );
}

export function notCheckedOf(rules, parts) {
  return runRules(rules, upgradeOf(parts), 'shop').notChecked.map(({ what }) => what);
}
