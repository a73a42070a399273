import type { Name } from '../../analysis/objects';
import type { Absence } from '../../analysis/repo/absence';
import { describeName } from '../../analysis/repo/cluster-index';
import { didYouMean } from '../../util/suggest';

/** What became of a name, to follow it and a comma, and what to do about it. `known` are the names of its kind. */
export function explainAbsence(absence: Absence, target: Name, known: readonly Name[]): { cause: string; fix: string } {
  switch (absence.cause) {
    case 'left-out': {
      const file = absence.held.origin?.file;
      return {
        cause: `which is in ${file}, and nothing includes that file`,
        fix: `List ${file}, or its folder, under resources in a kustomization.yaml that is applied.`,
      };
    }
    case 'removed': {
      const { former, stays, successor } = absence;
      const maker = former.object.kind === target.kind ? 'which' : `whose ${describeName(former.object)}`;
      return {
        cause: `${maker} the change takes out of the repo${stays ? ' and leaves unmanaged in the cluster' : ''}`,
        fix: successor ? `Point it at ${describeName(successor)}.` : 'Keep that, or take this reference out too.',
      };
    }
    case 'hashed':
      return {
        cause: `which Kustomize generates as ${absence.meant.name}`,
        fix: 'Give the generator options.disableNameSuffixHash, or give Kustomize a nameReference for this field under configurations.',
      };
    case 'near-miss':
      return {
        cause: `which the repo does not define; it has ${describeName(absence.meant)}`,
        fix: `Correct the ${(['kind', 'name'] as const).find((part) => absence.meant[part] !== target[part]) ?? 'namespace'}.`,
      };
    case 'unknown':
      return {
        cause: 'which the repo does not define',
        fix: `Add it, or correct the name${
          didYouMean(
            target.name,
            known.map(({ name }) => name),
          ) || '.'
        }`,
      };
  }
}
