import { neighboursOf, nodesHeldBy } from '../../../analysis/pods/neighbours';
import { nodesOf, placementNeeds, volumeOf, withVolumes } from '../../../analysis/pods/nodes';
import { isPinned } from '../../../analysis/pods/placement';
import { type PodStart, changedStartsOf, objectsAt, podSpecOf } from '../../../analysis/pods/starts';
import { usesClaim } from '../../../analysis/storage/claims';
import { constraintsOf } from '../../../kubernetes/pod/constraints';
import { HOSTNAME, type Node, nodeObstacle } from '../../../kubernetes/pod/nodes';
import { type Pod, namedClaimsOf } from '../../../kubernetes/pod/pod';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import { asObject, asString, stringsIn } from '../../../util/json';
import { type FieldPath, valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { podFinding } from './findings';
import { STRATEGY_KEYS, conflictOf, keptOldPodsBefore, strategyFix } from './strategy';

/** Another pod that has the claim when the new one needs it. */
interface Holder {
  readonly is: 'old pod' | 'replica' | 'neighbour';
  readonly pod: Pod;
  /** The two met in the old release as well. */
  readonly isStanding: boolean;
}

/** Storage of these names is not attached to a node: it is shared by all, or lies on one, which the pod then follows. */
const NEVER_ATTACHED = /nfs|efs|cephfs|smb|cifs|azurefile|filestore|host-?path|local|lvm|zfs/i;

export const claimHeld: Rule = {
  id: 'claim-held',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A new pod needs a claim that another pod holds',
  explanation:
    'A ReadWriteOnce volume is attached to one node, and a ReadWriteOncePod volume serves one pod. A rolling update, a ' +
    'second replica or a hook that mounts it waits for the pod that has it. For ReadWriteOnce that is an error only if ' +
    'the two cannot share a node, and a note if it was so before and no nodes are in sight.',
  example: 'A Deployment of one pod with a ReadWriteOnce claim rolls with the default strategy.',
  remedy: 'Use the Recreate strategy, keep the pods on one node, or use a ReadWriteMany claim.',
  needs: placementNeeds,
  *check(upgrade) {
    for (const start of changedStartsOf(upgrade)) {
      for (const { name, path } of uniqueBy(namedClaimsOf({ spec: podSpecOf(start.workload) }), (each) => each.name)) {
        const query = { kind: 'PersistentVolumeClaim', namespace: start.workload.namespace, name };
        const [claim] = objectsAt(upgrade, start.deadline, query);
        const modes = stringsIn(valueAt(claim?.body, 'spec.accessModes'));
        if (!claim || modes.length === 0 || modes.some((mode) => mode.endsWith('Many'))) continue;
        const found = holdersOf(upgrade, start, name).flatMap(
          (holder) => detect(upgrade, start, claim, path, holder) ?? [],
        );
        yield* found.slice(0, 1);
      }
    }
  },
};

/** Replicas that shared the claim before have found a way to. */
function holdersOf(upgrade: Upgrade, start: PodStart, claim: string): Holder[] {
  const { workload, old, replicas, oldReplicas, oldPodsStay } = start;
  const hadIt = old !== undefined && usesClaim(old, claim);
  const before = oldPodsStay && hadIt ? start.previous()?.pod : undefined;
  const multiplies =
    workload.kind === 'DaemonSet' ? !hadIt : replicas > 1 && workload.kind !== 'Job' && !(hadIt && oldReplicas > 1);
  const sharedBefore = (other: Resource): boolean =>
    hadIt &&
    usesClaim(upgrade.old.resources.find((each) => keyOf(each) === keyOf(other)) ?? other, claim) &&
    (!upgrade.new.resources.includes(other) || upgrade.old.resources.some((each) => keyOf(each) === keyOf(other)));
  const neighbours = neighboursOf(upgrade, start).filter(
    (other) =>
      other.workload.namespace === workload.namespace &&
      usesClaim(other.workload, claim) &&
      (start.startsNow || !sharedBefore(other.workload)),
  );
  return [
    ...(multiplies ? [{ is: 'replica' as const, pod: start.next().pod, isStanding: false }] : []),
    ...neighbours.map((other) => ({
      is: 'neighbour' as const,
      pod: other.pod(),
      isStanding: sharedBefore(other.workload),
    })),
    ...(before ? [{ is: 'old pod' as const, pod: before, isStanding: keptOldPodsBefore(start) }] : []),
  ];
}

function isNeverAttached(upgrade: Upgrade, claim: Resource): boolean {
  const className = asString(valueAt(claim.body, 'spec.storageClassName'));
  const [storageClass] = className ? objectsAt(upgrade, Infinity, { kind: 'StorageClass', name: className }) : [];
  const volume = asObject(volumeOf(upgrade, claim.namespace, claim.name)?.body.spec);
  const names = [className, storageClass?.body.provisioner, valueAt(volume, 'csi.driver'), ...Object.keys(volume)];
  return names.some((name) => NEVER_ATTACHED.test(asString(name) ?? ''));
}

/** Whether the new pod lands on the holder's node. */
function sharesNode(
  upgrade: Upgrade,
  start: PodStart,
  claim: Resource,
  holder: Holder,
): 'always' | 'never' | 'perhaps' {
  const { pod } = start.next();
  if (conflictOf(pod, holder.pod)) return 'never';
  const follows = (one: Pod, other: Pod): boolean =>
    constraintsOf(one).affinity.some(({ topologyKey, selects }) => topologyKey === HOSTNAME && selects(other));
  if (follows(pod, holder.pod) || follows(holder.pod, pod)) return 'always';
  const fitting = (each: Pod): Node[] =>
    nodesOf(upgrade).filter((node) => !nodeObstacle(withVolumes(upgrade, each, [claim.name]), node));
  const running = holder.is === 'replica' ? [] : nodesHeldBy(upgrade, holder.pod.owner);
  const [own, held] = [fitting(pod), running.length > 0 ? running : fitting(holder.pod)];
  if (own.length === 0 || held.length === 0) return isPinned(pod) || nodesOf(upgrade).length > 0 ? 'always' : 'perhaps';
  if (!own.some((node) => held.includes(node))) return 'never';
  return new Set([...own, ...held]).size === 1 ? 'always' : 'perhaps';
}

function detect(
  upgrade: Upgrade,
  start: PodStart,
  claim: Resource,
  path: FieldPath,
  holder: Holder,
): Detection | undefined {
  const isOnePod = stringsIn(valueAt(claim.body, 'spec.accessModes')).includes('ReadWriteOncePod');
  const sharing = isOnePod ? 'never' : sharesNode(upgrade, start, claim, holder);
  if (sharing === 'always' || (!isOnePod && isNeverAttached(upgrade, claim))) return undefined;
  const who = {
    'old pod': 'the old pod, which stays until the new one is ready',
    replica: 'the first of its pods',
    neighbour: describeResource(holder.pod.owner),
  }[holder.is];
  const waits = isOnePod
    ? 'A new pod stays Pending.'
    : `A new pod ${sharing === 'never' ? 'cannot run on that node, and on another it' : 'that lands on another node'} waits for the volume for ever.`;
  const finding = podFinding(upgrade, start, {
    path,
    cause: `${describeResource(claim)} is ${isOnePod ? 'ReadWriteOncePod' : 'ReadWriteOnce'}, and is held by ${who}. ${waits}`,
    ...(holder.is === 'old pod'
      ? { fix: strategyFix(start), keys: STRATEGY_KEYS, isElsewhere: true }
      : {
          fix: `Give each pod a claim of its own${isOnePod ? '' : ', or keep them on one node with a podAffinity'}, or use ReadWriteMany storage.`,
        }),
    isDoubtful: sharing === 'perhaps',
  });
  const isRoutine = holder.isStanding && sharing === 'perhaps' && nodesOf(upgrade).length === 0;
  return isRoutine ? { ...finding, effect: 'note' } : finding;
}
