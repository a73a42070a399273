// The order in which each engine sends objects of different kinds.
import type { Engine } from '../../model/engine';
import type { Resource } from '../../model/resource';
import { compareText } from '../../util/collections';

/** Argo CD's list, on which Helm's are built. Kinds that a list lacks come after it. */
const ARGO_CD = [
  'Namespace',
  'NetworkPolicy',
  'ResourceQuota',
  'LimitRange',
  'PodSecurityPolicy',
  'PodDisruptionBudget',
  'ServiceAccount',
  'Secret',
  'ConfigMap',
  'StorageClass',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'CustomResourceDefinition',
  'ClusterRole',
  'ClusterRoleBinding',
  'Role',
  'RoleBinding',
  'Service',
  'DaemonSet',
  'Pod',
  'ReplicationController',
  'ReplicaSet',
  'Deployment',
  'HorizontalPodAutoscaler',
  'StatefulSet',
  'Job',
  'CronJob',
  'IngressClass',
  'Ingress',
  'APIService',
];

const WEBHOOKS = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'];
const HELM_3 = ['PriorityClass', ...ARGO_CD];
const HELM_4 = [...HELM_3, ...WEBHOOKS];

/** A Flux Kustomization sends the kinds that are not listed at `*`. */
const KUSTOMIZATION = [
  'CustomResourceDefinition',
  'Namespace',
  'ClusterRole',
  'ClusterClass',
  'RuntimeClass',
  'PriorityClass',
  'StorageClass',
  'VolumeSnapshotClass',
  'IngressClass',
  'GatewayClass',
  'ResourceQuota',
  'ServiceAccount',
  'Role',
  'ClusterRoleBinding',
  'RoleBinding',
  'ConfigMap',
  'Secret',
  'Service',
  'LimitRange',
  'Deployment',
  'StatefulSet',
  'CronJob',
  'PodDisruptionBudget',
  '*',
  ...WEBHOOKS,
];

function orderOf({ name, helmRelease }: Engine): readonly string[] {
  if (name === 'argocd') return ARGO_CD;
  if (name === 'helm3') return HELM_3;
  return helmRelease ? HELM_4 : KUSTOMIZATION;
}

/** Compares two objects by kind. Among the kinds that it does not know, Argo CD goes by the object's name instead. */
export function byKind(engine: Engine): (a: Resource, b: Resource) => number {
  const order = orderOf(engine);
  const ranks = new Map(order.map((kind, rank) => [kind, rank]));
  const rankOf = ({ kind }: Resource): number => ranks.get(kind) ?? ranks.get('*') ?? order.length;
  const tie = engine.name === 'argocd' ? 'name' : 'kind';
  return (a, b) => rankOf(a) - rankOf(b) || compareText(a[tie], b[tie]);
}
