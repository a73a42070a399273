// What the rules on a pod's way up have in common: how grave a fault is, and how to tell it.
import { isPlaceholder } from '../../../analysis/placeholders';
import { type PodStart, podSpecOf } from '../../../analysis/pods/starts';
import { isAwaited } from '../../../analysis/sequence';
import { valuesKeyBehind, valuesKeyFor } from '../../../analysis/values-keys';
import { podTemplateOf } from '../../../kubernetes/pods';
import type { Effect } from '../../../model/finding';
import type { Upgrade } from '../../../model/upgrade';
import { type FieldPath, scalarsOf, valueAt } from '../../../util/path';
import type { Detection } from '../../rule';

interface Draft {
  /** In the pod. */
  readonly path: FieldPath;
  /** Why the pod does not run. What comes of that is added. */
  readonly cause: string;
  readonly fix: string;
  /** Set when it need not come to pass: the finding is then a warning. */
  readonly isDoubtful?: boolean;
  /** How the values key that prevents it may end, where no value shows at `path`. */
  readonly keys?: readonly string[];
  /** The fix lies in another field, so the value at `path` is not the one to change. */
  readonly isElsewhere?: boolean;
}

export function pathIn({ workload }: PodStart, path: FieldPath): FieldPath {
  return [...(podTemplateOf(workload)?.path ?? []), ...path];
}

export function hasPlaceholderAt(start: PodStart, path: FieldPath): boolean {
  return scalarsOf(valueAt(start.workload.body, pathIn(start, path))).some(([, value]) => isPlaceholder(value));
}

export function podFinding(upgrade: Upgrade, start: PodStart, draft: Draft): Detection {
  const { workload } = start;
  const path = pathIn(start, draft.path);
  const shown = draft.isElsewhere ? undefined : valuesKeyBehind(upgrade, workload, path);
  const likely = valuesKeyFor(upgrade, workload, ...(draft.keys ?? []));
  // A key that the user has set, while the field is missing, does not reach this workload.
  const isIgnored =
    valueAt(workload.body, path.slice(0, -1)) === podSpecOf(workload) &&
    valueAt(workload.body, path) === undefined &&
    valueAt(upgrade.new.values.merged, likely ?? '') !== undefined;
  const key = shown ?? (isIgnored ? undefined : likely);
  const outcome = outcomeOf(upgrade, start);
  return {
    resource: workload,
    path,
    effect: draft.isDoubtful ? 'breaking' : certainEffect(upgrade, start),
    message: `${draft.cause} ${draft.isDoubtful ? `Then ${outcome}` : outcome.replace(/^./, (initial) => initial.toUpperCase())}.`,
    fix: key ? `${draft.fix} See the value ${key}.` : draft.fix,
  };
}

function stopsOperation(upgrade: Upgrade, { workload, startsNow }: PodStart): boolean {
  return startsNow && isAwaited(upgrade, workload);
}

function certainEffect(upgrade: Upgrade, start: PodStart): Effect {
  return stopsOperation(upgrade, start) ? 'rejected' : 'regression';
}

function outcomeOf(upgrade: Upgrade, start: PodStart): string {
  const operation = upgrade.engine.name === 'argocd' ? 'sync' : upgrade.operation;
  if (stopsOperation(upgrade, start))
    return `the ${operation} waits for this ${start.isHook ? 'hook' : start.workload.kind}, and fails`;
  if (start.workload.kind === 'CronJob') return 'its Jobs do not run';
  if (!start.startsNow) return 'the pods that run now stay, but none can be replaced';
  if (start.oldPodsStay) return 'the old pods stay, and the new version never runs';
  if (start.pods === 'rolled' && start.oldReplicas > 0) return 'old pods are stopped, and not replaced';
  return `this ${start.workload.kind} does not come up`;
}
