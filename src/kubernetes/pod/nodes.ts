// Whether a node can take a pod at all, whatever else runs there.
import type { Resource } from '../../model/resource';
import { type Json, type JsonObject, asObject, asString, objectsIn, own } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, valueAt } from '../../util/path';
import { type Requirement, describeRequirement, meets, requirementsOf } from '../label-selector';
import type { Pod } from './pod';
import { type Amounts, amountsIn } from './resources';

export const HOSTNAME = 'kubernetes.io/hostname';
export const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

export interface Node {
  readonly name: string;
  readonly labels: JsonObject;
  /** Those that keep pods off, a cordon included. */
  readonly taints: readonly JsonObject[];
  /** Absent when it is not known. */
  readonly allocatable?: Amounts;
}

/** Why a pod cannot go on a node. */
export interface Obstacle {
  readonly kind: 'selector' | 'taint' | 'volume' | 'resources' | 'port' | 'affinity' | 'anti-affinity' | 'spread';
  /** The field of the pod that would have to change. */
  readonly path: FieldPath;
  /** Completes "The node": "has the taint dedicated=db:NoSchedule". */
  readonly says: string;
  /** The pod that is in the way. */
  readonly by?: Pod;
}

const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

/** What the DaemonSet controller adds to its pods. */
const DAEMON_TOLERATIONS = [
  ...['not-ready', 'unreachable'].map((name) => ({ name, effect: 'NoExecute' })),
  ...['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'].map((name) => ({
    name,
    effect: 'NoSchedule',
  })),
].map(({ name, effect }) => ({ key: `node.kubernetes.io/${name}`, operator: 'Exists', effect }));

/** Labels of nodes in a group that an autoscaler may grow, even from nothing. */
const NODE_GROUP_LABELS = [
  'karpenter.sh/nodepool',
  'karpenter.sh/provisioner-name',
  'eks.amazonaws.com/nodegroup',
  'eks.amazonaws.com/compute-type',
  'alpha.eksctl.io/nodegroup-name',
  'kops.k8s.io/instancegroup',
  'cloud.google.com/gke-nodepool',
  'kubernetes.azure.com/agentpool',
  'doks.digitalocean.com/node-pool',
  'lke.linode.com/pool-id',
  'k8s.scaleway.com/pool',
  'hcloud/node-group',
  'worker.gardener.cloud/pool',
];

export const nodeOf = memoize(({ name, body }: Resource): Node => {
  const { taints, unschedulable } = asObject(body.spec);
  const { allocatable, capacity } = asObject(body.status);
  return {
    name,
    labels: asObject(valueAt(body, 'metadata.labels')),
    taints: [...objectsIn(taints), ...(unschedulable ? [CORDON] : [])].filter(
      ({ effect }) => effect !== 'PreferNoSchedule',
    ),
    allocatable: (allocatable ?? capacity) ? amountsIn(allocatable ?? capacity) : undefined,
  };
});

export function isInNodeGroup({ labels }: Node): boolean {
  return NODE_GROUP_LABELS.some((label) => own(labels, label) !== undefined);
}

const obstaclesFor = memoize((pod: Pod) =>
  memoize((node: Node) => selectorObstacle(pod, node) ?? taintObstacle(pod, node) ?? volumeObstacle(pod, node)),
);

export function nodeObstacle(pod: Pod, node: Node): Obstacle | undefined {
  return obstaclesFor(pod)(node);
}

function volumeObstacle({ boundTo }: Pod, node: Node): Obstacle | undefined {
  const far = boundTo?.find(({ selector }) => !isSelected(node, selector));
  return far && { kind: 'volume', path: ['spec', 'volumes'], says: `cannot reach the volume of claim ${far.claim}` };
}

export function selectorObstacle({ spec }: Pod, node: Node): Obstacle | undefined {
  const obstacle = (says: string, ...path: FieldPath): Obstacle => ({
    kind: 'selector',
    path: ['spec', ...path],
    says,
  });
  if (spec.nodeName && spec.nodeName !== node.name) return obstacle('does not have its nodeName', 'nodeName');
  const unmet = requirementsOf({ matchLabels: spec.nodeSelector }).find((each) => !meets(node.labels, each));
  if (unmet) return obstacle(`does not match its nodeSelector ${describeRequirement(unmet)}`, 'nodeSelector');
  const required = valueAt(spec, ['affinity', 'nodeAffinity', REQUIRED]);
  if (isSelected(node, required)) return undefined;
  return obstacle(`does not match its nodeAffinity ${describeTerms(required)}`, 'affinity', 'nodeAffinity');
}

export function taintObstacle({ spec, owner }: Pod, node: Node): Obstacle | undefined {
  const tolerations = [...objectsIn(spec.tolerations), ...(owner.kind === 'DaemonSet' ? DAEMON_TOLERATIONS : [])];
  // A pod that names its node passes the scheduler by, and only the kubelet has a say.
  const taints = node.taints.filter(({ effect }) => !spec.nodeName || effect === 'NoExecute');
  const taint = taints.find((each) => !tolerations.some((toleration) => tolerates(toleration, each)));
  if (!taint) return undefined;
  const spelt = `${[taint.key, taint.value].map(asString).filter(Boolean).join('=')}:${asString(taint.effect)}`;
  const says = taint.key === CORDON.key ? 'is cordoned' : `has the taint ${spelt}, which it does not tolerate`;
  return { kind: 'taint', path: ['spec', 'tolerations'], says };
}

function tolerates({ key, operator, value, effect }: JsonObject, taint: JsonObject): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === 'Exists' || (value ?? '') === (taint.value ?? '');
}

/** Whether the node meets one of the `nodeSelectorTerms` of a pod or a volume. An empty term selects nothing. */
function isSelected({ name, labels }: Node, selector: Json | undefined): boolean {
  if (selector === undefined) return true;
  return objectsIn(valueAt(selector, 'nodeSelectorTerms')).some(({ matchExpressions, matchFields }) => {
    const answers = [
      ...requirementsOf({ matchExpressions }).map((each) => meetsOrCompares(labels, each)),
      ...requirementsOf({ matchExpressions: matchFields }).map((each) => meets({ 'metadata.name': name }, each)),
    ];
    return answers.length > 0 && answers.every(Boolean);
  });
}

function meetsOrCompares(labels: JsonObject, requirement: Requirement): boolean {
  const difference = Number(asString(own(labels, requirement.key)) || NaN) - Number(requirement.values[0]);
  if (requirement.operator === 'Gt') return difference > 0;
  return requirement.operator === 'Lt' ? difference < 0 : meets(labels, requirement);
}

function describeTerms(selector: Json | undefined): string {
  const describe = (requirement: Requirement): string =>
    ['Gt', 'Lt'].includes(requirement.operator)
      ? `${requirement.key} ${requirement.operator === 'Gt' ? '>' : '<'} ${requirement.values.join()}`
      : describeRequirement(requirement);
  return objectsIn(valueAt(selector, 'nodeSelectorTerms'))
    .map((term) =>
      [term.matchExpressions, term.matchFields]
        .flatMap((matchExpressions) => requirementsOf({ matchExpressions }).map(describe))
        .join(', '),
    )
    .join(' or ');
}
