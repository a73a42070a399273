// Hooks, waves and what they need, for tests of the order of an upgrade.
import { deployment } from './objects';

const RBAC = 'rbac.authorization.k8s.io';

export function annotated(object, annotations) {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
  };
}

export function hook(object, events = 'pre-upgrade', { weight = undefined, policy = undefined } = {}) {
  return annotated(object, {
    'helm.sh/hook': events,
    'helm.sh/hook-weight': weight?.toString(),
    'helm.sh/hook-delete-policy': policy,
  });
}

export function inWave(object, wave) {
  return annotated(object, { 'argocd.argoproj.io/sync-wave': String(wave) });
}

export function job({ name = 'migrate', container = {}, pod = {} } = {}) {
  const spec = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'tool:1', ...container }], ...pod };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: { template: { spec } } };
}

/** A Deployment with more in its pod's spec. */
export function workload(pod = {}, options = {}) {
  const object = deployment(options);
  Object.assign(object.spec.template.spec, pod);
  return object;
}

export function core(kind, name, rest = {}) {
  return { apiVersion: 'v1', kind, metadata: { name }, ...rest };
}

export function claim(name, size = '1Gi', more = {}) {
  return core('PersistentVolumeClaim', name, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: size } }, ...more },
  });
}

/** A role with these rules and its binding to the account of the same name. */
export function granted(name, rules, kind = 'Role', subject = { kind: 'ServiceAccount', name, namespace: 'team' }) {
  const head = { apiVersion: `${RBAC}/v1`, metadata: { name } };
  return [
    { ...head, kind, rules },
    { ...head, kind: `${kind}Binding`, roleRef: { apiGroup: RBAC, kind, name }, subjects: [subject] },
  ];
}

/** A hook Job named `prepare`, after the hooks that give it an account with these rules. */
export function preparing(container, rules, { events = 'pre-upgrade', pod = {} } = {}) {
  const rights = [core('ServiceAccount', 'prepare'), ...granted('prepare', rules, 'ClusterRole')];
  return [
    ...rights.map((object) => hook(object, events, { weight: -5 })),
    hook(job({ name: 'prepare', container, pod: { serviceAccountName: 'prepare', ...pod } }), events),
  ];
}

export function rule(group, resource, ...verbs) {
  return { apiGroups: [group], resources: [resource], verbs };
}

/** Each finding as `effect Kind/name`. */
export function brief(findings) {
  return findings.map(({ effect, resource }) => `${effect} ${resource.kind}/${resource.name}`);
}
