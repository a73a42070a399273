import { isBuiltInGroup } from '../../kubernetes/discovery';
import { groupOf } from '../../model/resource';
import { shellCommand } from '../../model/words';
import type { Rule } from '../rule';
import { absenceOf, isServed } from './served';

export const storedApiNotServed: Rule = {
  id: 'stored-api-not-served',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The deployed release names an API that the cluster no longer serves',
  explanation:
    "Helm reads the deployed revision's manifest before an upgrade and fails on any kind that it cannot look up, even " +
    'when the new chart is clean.',
  example: 'The release was last upgraded on Kubernetes 1.24 and holds a policy/v1beta1 PodDisruptionBudget.',
  remedy: 'Upgrade the release before the cluster, or rewrite its record with the helm-mapkubeapis plugin.',
  *check(upgrade) {
    if (!upgrade.engine.helmRelease) return;
    for (const resource of upgrade.old.resources) {
      const isKnowable = upgrade.cluster.live !== undefined || isBuiltInGroup(groupOf(resource.apiVersion));
      if (!isKnowable || isServed(upgrade, resource)) continue;
      const command = shellCommand('helm', 'mapkubeapis', '--namespace', upgrade.namespace, upgrade.releaseName);
      yield {
        resource,
        path: ['apiVersion'],
        message: `Helm cannot read the deployed release, as ${absenceOf(upgrade, resource)}.`,
        fix: `Upgrade the release before the cluster. If it is too late for that, rewrite its record with the helm-mapkubeapis plugin:\n${command}`,
      };
    }
  },
};
