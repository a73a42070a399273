import { isService } from '../../analysis/network/ports';
import { objectsBeforeAndAfter } from '../../analysis/objects';
import { removalsOf } from '../../analysis/removals';
import { changesOf, liveObject } from '../../model/changes';
import { type Resource, describeResource, indexByKey, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { kubectl } from '../../model/words';
import { asObject, objectsIn } from '../../util/json';
import type { Rule } from '../rule';

export const nodePortTaken: Rule = {
  id: 'node-port-taken',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A Service asks for a node port that another holds',
  explanation:
    'A node port belongs to one Service in the whole cluster. Helm and Flux create new objects before they delete old ' +
    'ones, so a renamed Service cannot take over the port of its predecessor. Argo CD prunes first.',
  example: 'A Service with nodePort: 30080 is renamed from shop to shop-web.',
  remedy: 'Delete the Service that holds the port just before the upgrade, or choose another port.',
  *check(upgrade) {
    const { added, kept } = changesOf(upgrade);
    const services = [...added, ...kept.map((pair) => pair.new)].filter(isService);
    const holders = holdersOf(upgrade);
    const deployed = indexByKey(kept.map(({ old }) => old));
    for (const resource of services) {
      const held = nodePortsOf(deployed.get(keyOf(resource)));
      for (const [index, port] of nodePortsOf(resource).entries()) {
        const holder = port === undefined || held.includes(port) ? undefined : holders.get(port);
        if (!holder) continue;
        // Nothing brings back a Service that is not the release's own.
        const isLeaving = removalsOf(upgrade).some((removal) => keyOf(removal.resource) === keyOf(holder));
        yield {
          resource,
          path: ['spec', 'ports', index, 'nodePort'],
          message: `Its nodePort ${port} is already allocated to ${describeResource(holder)} when it is applied.`,
          fix: isLeaving
            ? `Choose another port in your values, or free this one just before you upgrade:\n${kubectl('delete', holder)}`
            : `Choose another port in your values, or move ${describeResource(holder)} to another one first.`,
        };
      }
    }
  },
};

/** The Services outside the new release that still exist while it is applied, by their node ports. */
function holdersOf(upgrade: Upgrade): Map<number | undefined, Resource> {
  const leaving = removalsOf(upgrade)
    .filter(({ spared }) => spared || upgrade.engine.name !== 'argocd')
    .map(({ resource }) => liveObject(upgrade, resource) ?? resource);
  const services = [...leaving, ...objectsBeforeAndAfter(upgrade).users.all].filter(isService);
  return new Map(services.flatMap((service) => nodePortsOf(service).map((port) => [port, service] as const)));
}

/** One entry for each port; undefined where the server chooses. */
function nodePortsOf(service: Resource | undefined): (number | undefined)[] {
  const { type, ports } = asObject(service?.body.spec);
  if (type !== 'NodePort' && type !== 'LoadBalancer') return [];
  return objectsIn(ports).map(({ nodePort }) => (typeof nodePort === 'number' && nodePort > 0 ? nodePort : undefined));
}
