import { MAY_BE_PLACEHOLDER } from '../../analysis/placeholders';
import type { Problem, ProblemKind } from '../../kubernetes/problem';
import { NEWEST_MINOR } from '../../kubernetes/version';
import { describeResource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { kubectl } from '../../model/words';
import type { Detection, Rule } from '../rule';
import { type Prediction, predictionsOf } from './predictions';
import { byField, placeToEdit, sentenceOf, traced } from './wording';

const DECLARE_GATE =
  'Or, if your API server has that gate on, say so in .hermes-check.yaml. Under audit --base, merge that first:';

interface Wording {
  /** Follows the sentence that names the fault. */
  readonly consequence?: string;
  readonly fix: (place: string, problem: Problem, prediction: Prediction) => string;
}

/** One finding for each field of a manifest that has a problem of these kinds. */
export function* faultsOf(
  upgrade: Upgrade,
  list: 'refusals' | 'tolerated',
  kinds: readonly ProblemKind[],
  { consequence = '', fix }: Wording,
): Generator<Detection> {
  for (const prediction of predictionsOf(upgrade)) {
    const { resource, endpoint } = prediction;
    for (const problems of byField(prediction[list].filter(({ kind }) => kinds.includes(kind)))) {
      const [problem] = problems;
      const isPastModel = problem.kind === 'unknown' && endpoint.minor > NEWEST_MINOR && !endpoint.hasField;
      const limit =
        isPastModel && `That holds up to Kubernetes 1.${NEWEST_MINOR}, the newest version that is modelled.`;
      yield traced(upgrade, {
        ...problem,
        resource,
        message: [sentenceOf(resource.body, problems), limit, consequence].filter(Boolean).join(' '),
        fix: (key) => fix(placeToEdit(upgrade, key), problem, prediction),
      });
    }
  }
}

export const invalidObject: Rule = {
  id: 'invalid-object',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The API server refuses an object as invalid',
  explanation:
    "A field has the wrong type, or breaks one of the server's rules. Helm's dry run never submits the objects, so the upgrade fails midway, with the objects before this one already changed.",
  example: "The chart's default probe becomes httpGet, and is merged with your tcpSocket override into two handlers.",
  remedy: 'Correct the value that the finding names, or the template.',
  *check(upgrade) {
    yield* faultsOf(upgrade, 'refusals', ['type', 'invalid'], {
      fix(place, { says, liftedBy }) {
        if (liftedBy) return `Correct ${place}. ${DECLARE_GATE}\nfeatureGates:\n  ${liftedBy}: true`;
        const isUnquoted = /^must be a string, not a (number|boolean)/.test(says);
        return isUnquoted ? `Put it in quotes, in ${place}.` : `Correct ${place}.`;
      },
    });
    for (const { resource, inherited, uncertain } of predictionsOf(upgrade)) {
      for (const problems of byField(uncertain)) {
        const why = `${MAY_BE_PLACEHOLDER}: ${sentenceOf(resource.body, problems)}`;
        yield { what: `a refusal of ${describeResource(resource)}`, why, limit: 'not-given' };
      }
      const [problems] = byField(inherited);
      if (!problems) continue;
      const fault = sentenceOf(resource.body, problems);
      yield {
        what: `a fault in both versions of ${describeResource(resource)}`,
        why: `the old one is taken to be deployed, yet ${fault.slice(0, -1)}`,
        limit: 'unchanged',
      };
    }
  },
};

export const podsRefused: Rule = {
  id: 'pods-refused',
  surface: 'manifest',
  effect: 'regression',
  title: 'A StatefulSet is accepted, and its pods or claims are not',
  explanation:
    "Older API servers store a StatefulSet without validating its pod and claim templates. The upgrade succeeds, the controller deletes a pod to update it, and the server refuses the pod's replacement.",
  example: 'A container mounts a volume that neither the pod nor a claim template has.',
  remedy: 'Correct the value that the finding names, or the template.',
  check: (upgrade) =>
    faultsOf(upgrade, 'tolerated', ['invalid'], {
      consequence: 'The StatefulSet is stored, but what its controller makes from it is refused.',
      fix: (place) => `Correct ${place}.`,
    }),
};

export const duplicateListKey: Rule = {
  id: 'duplicate-list-key',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A list has two entries with one key',
  explanation:
    'Server-side apply, which Helm 4 and Flux use, identifies variables, ports and mounts by a key, and refuses a list in which two share one. Client-side apply lets it pass.',
  example: 'The chart starts to set LOG_LEVEL, which you already pass through extraEnv.',
  remedy: 'Remove one of the two. If the chart now has its own setting for it, move your value there.',
  check: (upgrade) =>
    faultsOf(upgrade, 'refusals', ['duplicate'], { fix: (place) => `Remove one of the two entries, in ${place}.` }),
};

export const patchRefused: Rule = {
  id: 'patch-refused',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The client-side patch cannot be made or applied',
  explanation:
    'Helm 3 and Argo CD send a patch that merges lists by one key. It fails on an entry without that key, on entries that share it with others in between, and on a change inside a field that the kind does not have.',
  example: 'LOG_LEVEL is set twice with REGION between the two, and their values change.',
  remedy: 'Give each entry a key of its own. If the fault is in the live object, correct it there first.',
  check: (upgrade) =>
    faultsOf(upgrade, 'refusals', ['patch'], {
      fix: (place, _, { resource }) =>
        `Correct ${place}. If the live object has the same fault, correct that first:\n${kubectl('edit', resource)}`,
    }),
};
