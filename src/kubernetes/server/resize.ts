import { asString } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Problem } from '../problem';
import { formatQuantity, parseQuantity } from '../quantity';
import { CLASS_ANNOTATION, type Update } from './immutable-fields';

export const CLAIM_SIZE = ['spec', 'resources', 'requests', 'storage'];

/** Whether claims of a storage class may grow; undefined when that is not known. The class is absent if none is named. */
export type MayGrow = (storageClass: string | undefined) => boolean | undefined;

/** Why a claim cannot go from its size to the new one. */
export function resizeProblems({ before, after, minor }: Update, mayGrow: MayGrow): Problem[] {
  const [old, next] = [before, after].map((claim) => parseQuantity(valueAt(claim, CLAIM_SIZE)));
  if (old === undefined || next === undefined || old === next) return [];
  const refusal = (reason: string): Problem[] => [
    {
      kind: 'resize',
      path: CLAIM_SIZE,
      says: `goes from ${formatQuantity(old)} to ${formatQuantity(next)}, and ${reason}`,
    },
  ];
  if (valueAt(before, 'status.phase') !== 'Bound') return refusal('a claim that is not bound cannot be resized');
  if (next < old) {
    // Since 1.32 a growth that failed may be taken back in part.
    const capacity = parseQuantity(valueAt(before, 'status.capacity.storage')) ?? 0n;
    return minor >= 32 && next > capacity ? [] : refusal('a claim cannot shrink');
  }
  const annotated = valueAt(before, CLASS_ANNOTATION);
  const storageClass = asString(annotated ?? valueAt(before, 'spec.storageClassName'));
  if (storageClass !== '' && mayGrow(storageClass) !== false) return [];
  return refusal(
    storageClass
      ? `storage class ${storageClass} does not allow expansion`
      : 'a claim with no storage class cannot grow',
  );
}
