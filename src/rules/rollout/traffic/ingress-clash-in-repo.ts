import { clashingRoutes, describeRoute } from '../../../analysis/network/ingress-routes';
import { isPlaceholder } from '../../../analysis/placeholders';
import type { ClusterChange } from '../../../analysis/repo/cluster-index';
import { locationOf } from '../../../declarations/fields';
import { describeResource } from '../../../model/resource';
import type { Rule } from '../../rule';
import { ingressRouteTaken } from './ingress-clash';

/** The same rule for a repo with no change under review. Its clashes are not news, so each is a warning. */
export const ingressRouteTakenInRepo: Rule<ClusterChange> = {
  ...ingressRouteTaken,
  effect: 'breaking',
  *check({ now }) {
    const applied = ['Ingress', 'IngressClass'].flatMap(now.ofKind).filter(({ owner }) => owner.declaration);
    const owners = new Map(applied.map(({ object, owner }) => [object, owner]));
    for (const [first, ...others] of clashingRoutes([...owners.keys()])) {
      for (const route of first && !isPlaceholder(first.host) ? others : []) {
        const owner = owners.get(route.ingress);
        yield {
          target: owner?.target,
          resource: route.ingress,
          path: route.field,
          location: owner?.isChart ? owner.location() : locationOf(route.ingress, route.field),
          message: `It claims ${describeRoute(route)}, which ${describeResource((first ?? route).ingress)} has too, so the controller serves only one of the two.`,
          fix: 'Turn one of them off, or give it a host or path of its own.',
        };
      }
    }
  },
};
