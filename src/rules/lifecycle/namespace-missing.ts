import { isKnownAbsent } from '../../analysis/removals';
import { hooksThatRun } from '../../kubernetes/hooks';
import { changesOf } from '../../model/changes';
import { type Resource, describeResource } from '../../model/resource';
import { listOf, shellCommand } from '../../model/words';
import { groupBy } from '../../util/collections';
import type { Rule } from '../rule';
import { missing } from './prerequisites';

export const namespaceMissing: Rule = {
  id: 'namespace-missing',
  surface: 'manifest',
  effect: 'rejected',
  title: 'An object goes into a namespace that does not exist',
  explanation:
    "Only the release's own namespace is ever created for it. The server refuses an object in any other that is " +
    'missing, unless the release ships that Namespace too. This needs a cluster to be checked.',
  example: 'The chart starts to put a dashboard ConfigMap into the namespace monitoring, which the cluster lacks.',
  remedy: 'Create the namespace before the upgrade, or set the value that names it.',
  *check(upgrade) {
    const created = [...changesOf(upgrade).added, ...hooksThatRun(upgrade)];
    const provided = new Set([
      upgrade.namespace,
      ...upgrade.old.resources.map(({ namespace }) => namespace),
      ...[...upgrade.new.resources, ...created, ...(upgrade.circumstances.appliedFirst ?? [])]
        .filter(({ kind }) => kind === 'Namespace')
        .map(({ name }) => name),
    ]);
    for (const [name, objects] of groupBy(created, ({ namespace }) => namespace)) {
      if (name === undefined || provided.has(name)) continue;
      const resource: Resource = { apiVersion: 'v1', kind: 'Namespace', name, body: {} };
      if (!isKnownAbsent(upgrade, resource)) continue;
      // This command takes no `--`, and no name may pass for a flag.
      const command = shellCommand('kubectl', 'create', 'namespace', name.replace(/^-+/, ''));
      yield {
        resource,
        ...missing(
          'Namespace',
          upgrade,
          `It does not exist, so the server refuses ${listOf(objects.map(describeResource))}.`,
        ),
        fix: `Set the value that names it, or create it first:\n${command}`,
      };
    }
  },
};
