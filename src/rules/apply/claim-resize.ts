import { parseQuantity } from '../../kubernetes/quantity';
import { CLAIM_SIZE } from '../../kubernetes/server/resize';
import { describeResource } from '../../model/resource';
import { asString } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Rule } from '../rule';
import { mayGrow, predictionsOf } from './predictions';
import { recreateAdvice } from './recreate-advice';
import { sentenceOf, traced } from './wording';

export const claimResizeRefused: Rule = {
  id: 'claim-resize-refused',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A claim cannot take its new size',
  explanation:
    'A PersistentVolumeClaim never shrinks, and grows only when it is bound and its storage class allows expansion. With a cluster, the size is compared with the live claim, which may have been grown by hand.',
  example: "The chart's default size goes from 5Gi to 1Gi.",
  remedy: "Set the size in your values to the claim's present size. To grow it, set allowVolumeExpansion on its class.",
  *check(upgrade) {
    for (const prediction of predictionsOf(upgrade)) {
      const { resource, refusals, before, after } = prediction;
      if (resource.kind !== 'PersistentVolumeClaim' || !before) continue;
      const problem = refusals.find(({ kind }) => kind === 'resize');
      const [old = 0n, next = 0n] = [before, after].map((claim) => parseQuantity(valueAt(claim, CLAIM_SIZE)));
      if (problem) {
        const message = sentenceOf(resource.body, [problem]);
        const change = { before: valueAt(before, CLAIM_SIZE), after: valueAt(after, CLAIM_SIZE) };
        yield {
          ...traced(upgrade, {
            resource,
            path: CLAIM_SIZE,
            message,
            fix: (key) => recreateAdvice(upgrade, prediction, key),
          }),
          change,
        };
      } else if (next > old && mayGrow(upgrade, asString(valueAt(before, 'spec.storageClassName'))) === undefined) {
        const why = 'its storage class was not seen, and is taken to allow expansion';
        yield { what: `whether ${describeResource(resource)} can grow`, why, limit: 'no-cluster' };
      }
    }
  },
};
