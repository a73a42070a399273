import { objectsInSight } from '../../../analysis/in-sight';
import { lookUp } from '../../../analysis/lookup';
import { MONITOR_KIND, ROUTE_KIND } from '../../../analysis/network/connections';
import { describePort, hasPort, portsOf } from '../../../analysis/network/ports';
import { dependantsOf } from '../../../analysis/objects';
import { isPlaceholder } from '../../../analysis/placeholders';
import { type Reference, referencesOf } from '../../../analysis/references';
import { matchesIn, selectionsOf } from '../../../analysis/selectors';
import { valuesKeyBehind } from '../../../analysis/values-keys';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { unique, uniqueBy } from '../../../util/collections';
import { asString, objectsIn, sameJson } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { earlierFormOf } from './pairs';

export const routeLeadsNowhere: Rule = {
  id: 'route-leads-nowhere',
  surface: 'manifest',
  effect: 'regression',
  title: 'A route or monitor names a port or listener that is not there',
  explanation:
    "The release's Ingress, Gateway API route or monitor comes to name a Service or port that neither version has, or " +
    'a route names a listener that its Gateway gives up. The server checks none of this. It is a warning for a new ' +
    'route or monitor, which takes nothing away.',
  example: 'The Ingress starts to ask for the port http, and your values name the Service port web.',
  remedy: 'Give the route and the Service the same port in your values.',
  *check(upgrade) {
    for (const source of upgrade.new.resources) {
      if (ROUTE_KIND.test(source.kind)) yield* uniqueBy(deadBackends(upgrade, source), ({ message }) => message);
      if (MONITOR_KIND.test(source.kind)) yield* deadEndpoints(upgrade, source);
    }
    for (const source of [...upgrade.new.resources, ...dependantsOf(upgrade)]) {
      if (ROUTE_KIND.test(source.kind)) yield* lostListeners(upgrade, source);
    }
  },
};

/** `own-reference-broken` tells of what the old release had. */
function* deadBackends(upgrade: Upgrade, route: Resource): Generator<Detection> {
  const { before, after } = objectsInSight(upgrade);
  const old = earlierFormOf(upgrade, route);
  const wasNamed = ({ target, port }: Reference): boolean =>
    !!old && referencesOf(old).some((one) => sameJson({ ...one.target }, { ...target }) && one.port === port);
  const backends = referencesOf(route).filter((one) => one.target.kind === 'Service' && !wasNamed(one));
  for (const { target, port, path } of backends) {
    // The AWS controller reads this port as "see the annotation of that name".
    if (port === 'use-annotation' || isPlaceholder(target.name) || isPlaceholder(port)) continue;
    const [earlier, service] = [before.find(target), after.find(target)];
    const found = { resource: route, path, effect: old ? undefined : ('breaking' as const) };
    if (!service) {
      if (earlier || target.namespace !== route.namespace || lookUp(upgrade, target).status !== 'absent') continue;
      yield {
        ...found,
        message: `It leads to Service ${target.name}, which neither the cluster nor the release has, so its requests fail.`,
        fix: `Name a Service of the release in ${valuesKeyBehind(upgrade, route, [...path, 'name']) ?? 'your values'}.`,
      };
    } else if (
      port !== undefined &&
      portsOf(service).length > 0 &&
      !hasPort(service, port) &&
      !(earlier && hasPort(earlier, port))
    ) {
      const key = valuesKeyBehind(
        upgrade,
        route,
        [...path, 'port', typeof port === 'string' ? 'name' : 'number'],
        [...path, 'port'],
      );
      yield {
        ...found,
        message: `It leads to port ${port} of ${describeResource(service)}, which has ${portsIn([service])}, so its requests fail.`,
        fix: `Set ${key ?? 'its port in your values'} to one of those.`,
      };
    }
  }
}

/** `selector-broken` tells of a port that goes away. A monitor that lists spare ports works while one of them is there. */
function* deadEndpoints(upgrade: Upgrade, monitor: Resource): Generator<Detection> {
  const { before, after } = objectsInSight(upgrade);
  const old = earlierFormOf(upgrade, monitor);
  const scrapes = (one: Resource, among: readonly Resource[]): boolean =>
    selectionsOf(one).some((selection) =>
      matchesIn(among, selection).some((target) => selection.ports.some(({ port }) => hasPort(target, port))),
    );
  if (scrapes(monitor, after.all) || scrapes(monitor, before.all) || (old && !scrapes(old, before.all))) return;
  for (const selection of selectionsOf(monitor)) {
    const [targets, [first]] = [matchesIn(after.all, selection), selection.ports];
    if (!first || targets.length === 0) continue;
    yield {
      resource: monitor,
      path: first.path,
      effect: old ? undefined : 'breaking',
      message: `It scrapes port ${first.port} of ${listOf(targets.map(describeResource))}, which has ${portsIn(targets)}, so no metrics arrive.`,
      fix: `Set ${valuesKeyBehind(upgrade, monitor, first.path) ?? 'its port in your values'} to one of those.`,
    };
  }
}

function* lostListeners(upgrade: Upgrade, route: Resource): Generator<Detection> {
  const { before, after } = objectsInSight(upgrade);
  for (const { target, path, port } of referencesOf(route).filter((one) => one.target.kind === 'Gateway')) {
    const section = asString(valueAt(route.body, [...path, 'sectionName']));
    const [old, gateway] = [before.find(target), after.find(target)];
    const attaches = ({ body }: Resource): boolean =>
      objectsIn(valueAt(body, 'spec.listeners')).some((listener) => {
        const isOpen =
          target.namespace === route.namespace ||
          (valueAt(listener, 'allowedRoutes.namespaces.from') ?? 'Same') !== 'Same';
        return isOpen && (section ?? listener.name) === listener.name && (port ?? listener.port) === listener.port;
      });
    if (!old || !gateway || !attaches(old) || attaches(gateway)) continue;
    yield {
      resource: route,
      path,
      message: `${describeResource(gateway)} no longer has a listener${section ? ` ${section}` : ''} that takes this route, so it gets no requests.`,
      fix: 'Keep the listener and its allowedRoutes through your values, or attach the route to one that stays.',
    };
  }
}

function portsIn(objects: readonly Resource[]): string {
  return listOf(unique(objects.flatMap(portsOf).map(describePort))) || 'no port';
}
