import { runningPodsOf } from '../../../analysis/pods/running';
import {
  type PodStart,
  admissionAt,
  changedStartsOf,
  podStartsOf,
  policiesAt,
  policiesNeeded,
} from '../../../analysis/pods/starts';
import type { Refusal } from '../../../kubernetes/pod/admission';
import { ENFORCE_LABEL } from '../../../kubernetes/pod/security';
import type { Query } from '../../../model/cluster';
import { type Resource, describeResource, keyOf, labelOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { kubectl, listOf } from '../../../model/words';
import { groupBy, unique, uniqueBy } from '../../../util/collections';
import { memoize } from '../../../util/memoize';
import { formatPath } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { hasPlaceholderAt, podFinding } from './findings';
import { unseenLevels } from './unseen-levels';

const POLICY_KINDS = ['Namespace', 'LimitRange', 'ResourceQuota'];

export const podSecurityViolated: Rule = {
  id: 'pod-security-violated',
  surface: 'manifest',
  effect: 'regression',
  title: "A pod breaks its namespace's Pod Security level",
  explanation:
    'Pod Security lets the workload through and then refuses each of its pods. The level and its version come from ' +
    "the Namespace's labels, so that must be in sight. A namespace that only warns or audits refuses nothing.",
  example: 'The chart gains a privileged init container, and the namespace enforces the baseline level.',
  remedy: "Change the pod's security context through the chart's values, or lower the namespace's level.",
  needs: admissionNeeds,
  *check(upgrade) {
    yield* unseenLevels(upgrade);
    yield* refusalsBy(upgrade, ['Namespace'], (namespace) => ({
      who: `${describeResource(namespace)} enforces Pod Security level ${labelOf(namespace, ENFORCE_LABEL)}, which`,
      fix: `Change the pod so that it meets the level, or lower the label ${ENFORCE_LABEL} of the namespace.`,
      keys: ['containerSecurityContext', 'securityContext', 'podSecurityContext'],
    }));
  },
};

export const podResourcesRefused: Rule = {
  id: 'pod-resources-refused',
  surface: 'manifest',
  effect: 'regression',
  title: "A LimitRange or a quota refuses a pod's requests and limits",
  explanation:
    'A LimitRange fills in its defaults, then holds each container and the pod to its bounds and ratios. A quota on ' +
    'CPU or memory refuses a pod in which any container, init containers included, leaves that amount unstated.',
  example: 'A new init container has no limits, and the namespace has a quota on limits.memory.',
  remedy: "Set the container's resources through the chart's values, or change the LimitRange or the quota.",
  needs: admissionNeeds,
  check: (upgrade) =>
    refusalsBy(upgrade, ['LimitRange', 'ResourceQuota'], (by) => ({
      who: describeResource(by),
      fix:
        by.kind === 'LimitRange'
          ? `Set resources that it allows, or change it with ${kubectl('edit', by)}.`
          : 'Set those resources, or add a LimitRange that gives them a default.',
      keys: ['resources'],
    })),
};

export const podClassConflict: Rule = {
  id: 'pod-class-conflict',
  surface: 'manifest',
  effect: 'regression',
  title: 'A pod contradicts its priority class or runtime class',
  explanation:
    "The server copies a class's priority and node selector into the pod, and refuses one that says otherwise.",
  example: "The chart starts to set priority: 100, while the pod's class has the value 1000.",
  remedy: 'Leave the field to the class, or use another class.',
  needs: admissionNeeds,
  check: (upgrade) =>
    refusalsBy(upgrade, ['PriorityClass', 'RuntimeClass'], (by) => ({
      who: describeResource(by),
      fix: 'Leave the field to the class, or use another class.',
    })),
};

/** A workload that stays as it is matters only where the release itself ships a policy. */
function startsToJudge(upgrade: Upgrade): PodStart[] {
  const shipsPolicy = [...upgrade.old.resources, ...upgrade.new.resources].some(({ kind }) =>
    POLICY_KINDS.includes(kind),
  );
  return shipsPolicy ? podStartsOf(upgrade) : changedStartsOf(upgrade);
}

function* admissionNeeds(upgrade: Upgrade): Generator<Query> {
  for (const start of startsToJudge(upgrade)) yield* policiesNeeded(upgrade, start);
  for (const { start, isStanding } of refusalsOf(upgrade))
    if (isStanding) yield { kind: 'Pod', namespace: start.workload.namespace };
}

interface RefusedStart extends Refusal {
  readonly start: PodStart;
  /** The old pod has the fault too, so the operation only sets it off. */
  readonly isStanding: boolean;
}

const identityOf = ({ by, id }: Refusal): string => `${keyOf(by)} ${id}`;

const refusalsOf = memoize((upgrade: Upgrade): RefusedStart[] =>
  startsToJudge(upgrade)
    .filter(({ deadline, workload }) =>
      Object.values(policiesAt(upgrade, deadline, workload))
        .flat()
        .some(Boolean),
    )
    .flatMap((start) => {
      const { refusals } = start.next();
      const standing = new Set(refusals.length > 0 ? start.previous()?.refusals.map(identityOf) : []);
      return refusals
        .map((refusal) => ({ ...refusal, start, isStanding: standing.has(identityOf(refusal)) }))
        .filter(({ isStanding, path }) => (start.startsNow || !isStanding) && !hasPlaceholderAt(start, path));
    }),
);

/**
 * A fault that the old manifest has too may be put right by a mutating webhook. A running pod tells: if it has the
 * fault, it got in before the policy did. Undefined when no pod is in sight.
 */
function isInRunningPod(upgrade: Upgrade, finding: RefusedStart): boolean | undefined {
  const [pod] = finding.start.old ? runningPodsOf(upgrade, finding.start.old) : [];
  return pod && admissionAt(upgrade, 0, pod, 'old').refusals.map(identityOf).includes(identityOf(finding));
}

function refusalsBy(
  upgrade: Upgrade,
  kinds: readonly string[],
  words: (by: Resource) => { who: string; fix: string; keys?: string[] },
): Detection[] {
  const findings = refusalsOf(upgrade)
    .filter(({ by }) => kinds.includes(by.kind))
    .map((finding) => ({ ...finding, isProven: finding.isStanding ? isInRunningPod(upgrade, finding) : true }))
    .filter(({ isProven }) => isProven !== false);
  return [...groupBy(findings, ({ start }) => start)].flatMap(([start, ofStart]) => {
    const detections = [...groupBy(ofStart, ({ by }) => by)].map(([by, all]) => {
      const proven = all.filter(({ isProven }) => isProven);
      const [first = all[0]] = proven;
      const { who, fix, keys } = words(by);
      const faults = listOf(unique((proven.length > 0 ? proven : all).map(({ says }) => says)));
      const cause = first.isProven
        ? `${who} refuses its pods: ${faults}.`
        : `${who} refuses its pods unless a webhook or an exemption steps in: ${faults}. The old version is no different.`;
      return podFinding(upgrade, start, { path: first.path, cause, fix, keys, isDoubtful: !first.isProven });
    });
    return uniqueBy(detections, ({ path = '' }) => (typeof path === 'string' ? path : formatPath(path)));
  });
}
