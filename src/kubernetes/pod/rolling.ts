// Plays a rollout through. The scheduler may pick any node that fits, and the controller any old pod, so every
// choice is followed.
import { hasConstraints } from './constraints';
import { type Node, type Obstacle, nodeObstacle } from './nodes';
import type { Pod } from './pod';
import { type Placed, filterFor } from './scheduler';

export interface Rolling {
  readonly nodes: readonly Node[];
  /** The pods that stay where they are meanwhile. */
  readonly others: readonly Placed[];
  readonly pod: Pod;
  readonly replicas: number;
  readonly maxSurge: number;
  readonly maxUnavailable: number;
  /** New pods start while old ones still run. Otherwise the old ones only show how many can be had. */
  readonly overlaps?: boolean;
  readonly old?: {
    readonly pod: Pod;
    readonly replicas: number;
    /** A node for each old pod. Without it they may be wherever they fit. */
    readonly nodes?: readonly Node[];
    /** A Deployment that gets more replicas along with its new template first adds old pods, up to this many. */
    readonly growsTo?: number;
  };
}

/** A state that nothing leads out of. */
export interface Standstill {
  readonly oldPods: number;
  readonly newPods: number;
  /** What keeps the next pod off each node. */
  readonly obstacles: readonly Obstacle[];
}

export interface Outcome {
  readonly standstill?: Standstill;
  /** Every way was followed, and none finishes. */
  readonly isCertain: boolean;
}

/** Each list has the index of a node for each pod, in order. */
interface State {
  readonly old: readonly number[];
  readonly next: readonly number[];
  /** The old pods are still being placed. */
  readonly isPrelude: boolean;
}

/** How many times a pod is held against a node or another pod before the search gives up: some tens of milliseconds. */
const EFFORT = 60_000;

/** Among more nodes than this there are too many ways to follow, and one that finishes is enough. */
const FEW_NODES = 12;

const PODS_ON_A_NODE = 110;

export function play(rolling: Rolling): Outcome {
  if (hasRoomToSpare(rolling)) return { isCertain: false };
  const { nodes, others, old, replicas } = rolling;
  const known = old?.nodes?.map((node) => nodes.indexOf(node)).sort((a, b) => a - b);
  const open: State[] = [{ old: known ?? [], next: [], isPrelude: old !== undefined }];
  // A workload that lacks pods already is not held to more than it has.
  const goal = old && known && known.length < old.replicas ? Math.min(known.length, replicas) : replicas;
  const seen = new Set<string>();
  let [finishes, effort] = [false, 0];
  let standstill: Standstill | undefined;
  while (effort < EFFORT && !(finishes && (standstill || nodes.length > FEW_NODES))) {
    const state = open.pop();
    if (!state) return { standstill, isCertain: standstill !== undefined && !finishes };
    if (!state.isPrelude && state.old.length === 0 && state.next.length >= goal) {
      finishes = true;
      continue;
    }
    effort += nodes.length + others.length + state.old.length + state.next.length;
    const { moves, obstacles } = movesFrom(rolling, state);
    if (moves.length === 0 && !state.isPrelude)
      standstill ??= { oldPods: state.old.length, newPods: state.next.length, obstacles };
    for (const move of moves) {
      const key = `${move.isPrelude} ${move.old.join()} ${move.next.join()}`;
      if (!seen.has(key)) open.push(move);
      seen.add(key);
    }
  }
  return { standstill, isCertain: false };
}

/** The usual case: one node could take all the pods of both versions, so no choice matters. */
function hasRoomToSpare({ nodes, others, old, pod, replicas }: Rolling): boolean {
  const oldCount = Math.max(old?.replicas ?? 0, old?.growsTo ?? 0, old?.nodes?.length ?? 0);
  if (hasConstraints(pod) || (old && hasConstraints(old.pod)) || replicas + oldCount > PODS_ON_A_NODE) return false;
  const all = [
    ...Array.from({ length: replicas - 1 }, () => pod),
    ...(old ? Array.from({ length: oldCount }, () => old.pod) : []),
  ];
  const candidates = nodes.filter((node) => !nodeObstacle(pod, node)).slice(0, FEW_NODES);
  return candidates.some(
    (node) => !filterFor(pod, nodes, [...others, ...all.map((each) => ({ pod: each, node }))])(node),
  );
}

function movesFrom(rolling: Rolling, state: State): { moves: State[]; obstacles: Obstacle[] } {
  const { old, pod, replicas, maxSurge, maxUnavailable, overlaps } = rolling;
  const added = (list: readonly number[], index: number): number[] => [...list, index].sort((a, b) => a - b);
  if (state.isPrelude && old) {
    const first = { old: overlaps ? state.old : [], next: [], isPrelude: false };
    const least = old.nodes?.length ?? old.replicas;
    const free = state.old.length < Math.max(least, old.growsTo ?? 0) ? placesFor(rolling, state, old.pod).free : [];
    const moves = free.map((index) => ({ ...state, old: added(state.old, index) }));
    return { moves: state.old.length >= least ? [...moves, first] : moves, obstacles: [] };
  }
  const total = state.old.length + state.next.length;
  const mayCreate = state.next.length < replicas && total < replicas + maxSurge;
  const { free, obstacles } = mayCreate ? placesFor(rolling, state, pod) : { free: [], obstacles: [] };
  const removable = total > replicas - maxUnavailable ? [...new Set(state.old)] : [];
  const moves = [
    ...free.map((index) => ({ ...state, next: added(state.next, index) })),
    ...removable.map((index) => ({ ...state, old: state.old.toSpliced(state.old.indexOf(index), 1) })),
  ];
  return { moves, obstacles };
}

function placesFor(
  { nodes, others, old, pod: next }: Rolling,
  state: State,
  pod: Pod,
): { free: number[]; obstacles: Obstacle[] } {
  const placed = (each: Pod | undefined, indexes: readonly number[]): Placed[] =>
    indexes.flatMap((index) => (each && nodes[index] ? [{ pod: each, node: nodes[index] }] : []));
  const answers = nodes.map(
    filterFor(pod, nodes, [...others, ...placed(old?.pod, state.old), ...placed(next, state.next)]),
  );
  return {
    free: answers.flatMap((obstacle, index) => (obstacle ? [] : [index])),
    obstacles: answers.filter((obstacle) => obstacle !== undefined),
  };
}
