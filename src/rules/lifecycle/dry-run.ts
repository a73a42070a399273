import { keyOf } from '../../model/resource';
import type { Rule } from '../rule';

export const serverRefuses: Rule = {
  id: 'server-refuses',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The API server refuses an object in a dry run',
  explanation:
    'With --server-dry-run, each object is sent to the server as a dry run. That brings in what only this cluster ' +
    'knows: admission policies, webhooks and quotas.',
  example: 'An admission policy forbids the registry that the new image comes from.',
  remedy: "Change the values behind the field that the server names, or ask the cluster's operator for an exception.",
  *check({ new: next, evidence }) {
    for (const resource of [...next.resources, ...next.hooks, ...next.crds]) {
      const reason = evidence.dryRunRefusals?.get(keyOf(resource));
      if (reason === undefined) continue;
      yield {
        resource,
        message: `The server answered: ${reason}`,
        fix: 'Change the values behind the field that it names, or have the policy or quota changed.',
      };
    }
  },
};
