import { podRules } from '../../../../src/rules/rollout/pods';
import { findingsOf } from '../../../support/upgrade';

export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

export function workload({
  kind = 'Deployment',
  name = 'shop',
  image = 'shop.example/app:1',
  container = {},
  pod = {},
  spec = {},
  ...rest
} = {}) {
  const labels = rest.labels ?? { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image, ...container }], ...pod } };
  return {
    apiVersion: kind === 'Job' ? 'batch/v1' : 'apps/v1',
    kind,
    metadata: { name, annotations: rest.annotations },
    spec: { selector: kind === 'Job' ? undefined : { matchLabels: { app: name } }, template, ...spec },
    status: rest.status,
  };
}

/** The two sides of a change of image, with `change` on top. */
export function bump(common = {}, change = {}) {
  return { old: workload(common), new: workload({ ...common, image: 'shop.example/app:2', ...change }) };
}

export function hook(options = {}, event = 'pre-upgrade') {
  return workload({ kind: 'Job', name: 'migrate', annotations: { 'helm.sh/hook': event }, ...options });
}

/** An upgrade that only adds a hook. */
export function withHook(job, resources = workload()) {
  return { old: resources, new: { resources, hooks: job } };
}

export function object(kind, name, rest = {}, apiVersion = 'v1') {
  return { apiVersion, kind, ...rest, metadata: { name, ...rest.metadata } };
}

export function node(name, { labels = {}, taints = [], cpu = '4' } = {}) {
  const metadata = { labels: { 'kubernetes.io/hostname': name, ...labels } };
  return object('Node', name, { metadata, spec: { taints }, status: { allocatable: { cpu, memory: '8Gi' } } });
}

export function runningPod(owner, nodeName, name = `${owner.metadata.name}-${nodeName}`) {
  const { metadata, spec } = owner.spec.template;
  return object('Pod', name, { metadata, spec: { ...spec, nodeName } });
}

/** One side with the user's values. */
export function valued(resources, merged, hooks = []) {
  return { resources, hooks, values: { merged, layers: [] } };
}

/** Each finding as "rule effect". */
export function said(parts) {
  return findingsOf(podRules, parts).map(({ rule, effect }) => `${rule} ${effect}`);
}
