import { preparationOf, unlessPrepared } from '../../analysis/hooks/preparations';
import type { Rule } from '../rule';
import { predictionsOf } from './predictions';
import { byField, sentenceOf } from './wording';

export const fieldManagerConflict: Rule = {
  id: 'field-manager-conflict',
  surface: 'manifest',
  effect: 'rejected',
  title: 'Another manager owns a field that the upgrade sets',
  explanation:
    'Under server-side apply, Helm 4 refuses to change a field that a controller or a person has set since. It takes a cluster to see this.',
  example: 'The chart pins replicas on a Deployment that its autoscaler has scaled.',
  remedy: 'Stop setting the field, set it to the live value, or take it back with --force-conflicts.',
  *check(upgrade) {
    for (const { resource, refusals } of predictionsOf(upgrade)) {
      for (const problems of byField(refusals.filter(({ kind }) => kind === 'conflict'))) {
        const conflict = {
          resource,
          path: problems[0].path,
          message: `${sentenceOf(resource.body, problems)} Server-side apply does not overwrite it.`,
          fix: 'Stop setting the field or set it to the live value. To overwrite it, upgrade with --force-conflicts.',
        };
        yield unlessPrepared(conflict, preparationOf(upgrade, 'delete', resource));
      }
    }
  },
};
