// With no node in sight, the old pods show something of the nodes that they ran on.
import { neighboursOf } from '../../../analysis/pods/neighbours';
import { nodesOf } from '../../../analysis/pods/nodes';
import { stallsOf } from '../../../analysis/pods/placement';
import { type PodStart, admissionAt, changedStartsOf, podSpecOf } from '../../../analysis/pods/starts';
import { constraintsOf } from '../../../kubernetes/pod/constraints';
import type { Pod } from '../../../kubernetes/pod/pod';
import { podTemplateOf } from '../../../kubernetes/pods';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { asObject, asString, objectsIn, sameJson } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection } from '../../rule';
import { podFinding } from './findings';
import { usersStringsOf } from './images';
import { STRATEGY_KEYS, conflictOf, keptOldPodsBefore, strategyFix, strategyOf } from './strategy';

export function unseenNodeWarnings(upgrade: Upgrade): Detection[] {
  if (nodesOf(upgrade).length > 0) return [];
  return changedStartsOf(upgrade).flatMap(
    (start) => lostToleration(upgrade, start) ?? lostCompanion(upgrade, start) ?? [],
  );
}

function toleratedKeys(workload: Resource): string[] {
  return objectsIn(podSpecOf(workload).tolerations).map(({ key }) => asString(key) ?? '');
}

/** Every old pod that went to these nodes had a toleration of the user's, so they are likely to have that taint. */
function lostToleration(upgrade: Upgrade, start: PodStart): Detection | undefined {
  const { nodeSelector } = podSpecOf(start.workload);
  const own = toleratedKeys(start.workload);
  if (own.includes('') || Object.keys(asObject(nodeSelector)).every((label) => label.endsWith('kubernetes.io/os')))
    return undefined;
  const alike = [...upgrade.old.resources, ...(start.old ? [start.old] : [])].filter((each) =>
    sameJson(podSpecOf(each).nodeSelector, nodeSelector),
  );
  const key = alike
    .flatMap(toleratedKeys)
    .filter(
      (each) =>
        !own.includes(each) && !each.startsWith('node.kubernetes.io/') && usersStringsOf(upgrade.new).includes(each),
    )
    .find((each) => alike.every((workload) => toleratedKeys(workload).includes(each)));
  if (!key) return undefined;
  return podFinding(upgrade, start, {
    path: ['spec', 'tolerations'],
    cause: `It has the nodeSelector of the old pods, and not their toleration for ${key}. It stays Pending if those nodes have that taint.`,
    fix: 'Give the pod the toleration.',
    keys: ['tolerations'],
    isDoubtful: true,
    isElsewhere: true,
  });
}

/** Its required podAffinity asks for pods that only the old release had. */
function lostCompanion(upgrade: Upgrade, start: PodStart): Detection | undefined {
  if (!valueAt(podSpecOf(start.workload), 'affinity.podAffinity') || !start.startsNow) return undefined;
  const terms = constraintsOf(start.next().pod).affinity;
  const isWanted = (other: Pod): boolean => terms.every(({ selects }) => selects(other));
  const after = [start.next().pod, ...neighboursOf(upgrade, start).map(({ pod }) => pod())];
  if (!terms[0] || after.some(isWanted)) return undefined;
  const gone = upgrade.old.resources
    .filter(podTemplateOf)
    .find((workload) => isWanted(admissionAt(upgrade, 0, workload, 'old').pod));
  return (
    gone &&
    podFinding(upgrade, start, {
      path: terms[0].path,
      cause: `Its required podAffinity asks for labels that only the old pods of ${describeResource(gone)} have. Once those are gone, it stays Pending unless another pod has them.`,
      fix: 'Correct the selector of the podAffinity.',
      keys: ['affinity'],
      isDoubtful: true,
    })
  );
}

/** With no node in sight: the rollouts that need a spare node for the first time. */
export function spareNodeWarnings(upgrade: Upgrade): Detection[] {
  if (nodesOf(upgrade).length > 0) return [];
  return changedStartsOf(upgrade).flatMap((start) => {
    if (!start.oldPodsStay || stallsOf(upgrade).some((stall) => stall.start === start)) return [];
    const before = start.previous()?.pod;
    const conflict = before && conflictOf(start.next().pod, before);
    if (!conflict || (conflictOf(before, before) && keptOldPodsBefore(start))) return [];
    return podFinding(upgrade, start, {
      path: conflict.path,
      cause: `Because of ${conflict.says}, a new pod cannot join an old one, and with ${strategyOf(start)} no old pod goes first. It stays Pending unless there is a spare node.`,
      fix: strategyFix(start),
      keys: STRATEGY_KEYS,
      isDoubtful: true,
      isElsewhere: true,
    });
  });
}
