import { preparationOf, unlessPrepared } from '../../analysis/hooks/preparations';
import type { Problem } from '../../kubernetes/problem';
import type { Upgrade } from '../../model/upgrade';
import { kubectl } from '../../model/words';
import { asArray, sameJson } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import type { Rule } from '../rule';
import { type Prediction, predictionsOf } from './predictions';
import { recreateAdvice } from './recreate-advice';
import { byField, sentenceOf } from './wording';

export const liveFieldClash: Rule = {
  id: 'live-field-clash',
  surface: 'manifest',
  effect: 'rejected',
  title: 'What stays on the live object clashes with the new manifest',
  explanation:
    'An update is merged into the live object, which keeps the defaults that the server once set, its allocated addresses and the fields that others added. A manifest that is valid alone can be invalid together with them.',
  example: 'A Deployment moves to the Recreate strategy, and server-side apply keeps the defaulted rollingUpdate.',
  remedy: 'Change that part of the live object first, in one patch, or delete the object before the upgrade.',
  *check(upgrade) {
    for (const prediction of predictionsOf(upgrade)) {
      const { resource, refusals, after } = prediction;
      for (const problems of byField(refusals.filter(({ kind }) => kind === 'leftover'))) {
        const clash = {
          resource,
          path: problems[0].path,
          message: `The manifest is valid alone, but once it is merged into the live object, ${sentenceOf(after, problems)}`,
          fix: fixOf(upgrade, prediction, problems[0]),
        };
        yield unlessPrepared(
          clash,
          preparationOf(upgrade, 'delete', resource) ?? preparationOf(upgrade, 'update', resource),
        );
      }
    }
  },
};

function fixOf(upgrade: Upgrade, prediction: Prediction, { path }: Problem): string {
  const { resource } = prediction;
  if (path.at(-1) === 'rollingUpdate') {
    const strategy: FieldPath = path.slice(0, -1);
    const value = { type: valueAt(resource.body, [...strategy, 'type']) };
    const patch = JSON.stringify([{ op: 'replace', path: `/${strategy.join('/')}`, value }]);
    return `Switch the live object first, which restarts no pod:\n${kubectl('patch', resource, '--type=json', '-p', patch)}`;
  }
  const written = valueAt(resource.body, path);
  if (sameJson(written, {})) return `Leave the empty ${formatPath(path)} out of the manifest.`;
  if (written === null) return `Quote the value of ${formatPath(path)} in the manifest, so that it is '' when empty.`;
  if (path.at(-1) === 'ipFamilies' && asArray(written).length === 1) {
    return 'Set spec.ipFamilyPolicy to SingleStack in the manifest, or leave spec.ipFamilies out.';
  }
  if (resource.kind === 'Service' || resource.kind === 'Job') return recreateAdvice(upgrade, prediction);
  return `Make this part of the live object equal to the new manifest's, then upgrade:\n${kubectl('edit', resource)}`;
}
