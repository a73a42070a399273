import { objectsInSight } from '../../../analysis/in-sight';
import { type Connection, connectionsAmong } from '../../../analysis/network/connections';
import { describePort, portsOf } from '../../../analysis/network/ports';
import { dependantsOf } from '../../../analysis/objects';
import { type Direction, policiesThatDeny } from '../../../kubernetes/network-policy';
import { podTemplateOf } from '../../../kubernetes/pods';
import { changesOf } from '../../../model/changes';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { groupBy, unique } from '../../../util/collections';
import type { Rule } from '../../rule';
import { earlierFormOf } from './pairs';
import { fixForPolicy, peerOf, policiesOf, usesHostNetwork } from './policies';
import { closedPorts, closedWaysOut } from './policy-ports';

/** A connection that a policy stops. */
interface Cut {
  readonly connection: Connection;
  readonly policy: Resource;
  readonly direction: Direction;
  readonly isProven: boolean;
  readonly duringRollout?: boolean;
}

export const networkPolicyCutsOff: Rule = {
  id: 'network-policy-cuts-off',
  surface: 'manifest',
  effect: 'regression',
  title: 'A NetworkPolicy stops traffic that passed before',
  explanation:
    'Once a policy selects a pod, only what some policy allows gets through. Each client, route, monitor, webhook and ' +
    "load balancer in sight is followed to the pods' port, on both sides. It is a warning where only the chart's own " +
    'settings show the call, where the caller may be in the same namespace, where a port or a way out closes with no ' +
    'caller in sight, and where only the old pods are cut off while they are replaced.',
  example: 'networkPolicy.enabled turns true by default, and admits only pods with the label shop-client=true.',
  remedy: 'Allow the traffic in a policy of your own or through the values, before the upgrade.',
  *needs(upgrade) {
    for (const name of unique(policiesOf(upgrade).changed.flatMap(({ namespace }) => namespace ?? []))) {
      yield { kind: 'Namespace', name };
    }
  },
  *check(upgrade) {
    const { after: policies, changed } = policiesOf(upgrade);
    const hasNewPods = changesOf(upgrade).added.some(podTemplateOf);
    if (upgrade.operation === 'install' || policies.length === 0 || (changed.length === 0 && !hasNewPods)) return;
    const cuts = connectionsAmong(objectsInSight(upgrade).after).flatMap(
      (connection) => cutOf(upgrade, connection) ?? [],
    );
    for (const [path, [first, ...more]] of groupBy(cuts, pathOf)) {
      const all = [first, ...more];
      const { target, port } = first.connection;
      const callers = listOf(unique(all.map(({ connection }) => describeCaller(connection))));
      const when = all.every(({ duringRollout }) => duringRollout) ? ' while old and new pods run side by side' : '';
      yield {
        resource: first.policy,
        path,
        effect: all.some(({ isProven }) => isProven) ? undefined : 'breaking',
        message: `No NetworkPolicy lets ${callers} reach port ${describePort(port)} of ${describeResource(target)}${when}.`,
        fix: fixForPolicy(upgrade, first.policy, first.direction === 'ingress' ? 'Ingress' : 'Egress'),
      };
    }
    if (changed.length === 0) return;
    yield* closedPorts(
      upgrade,
      cuts.map(({ connection }) => connection),
    );
    yield* closedWaysOut(upgrade);
  },
};

function pathOf({ connection: { target, port }, direction }: Cut): string {
  return `${direction} to ${target.name}:${port.number}/${port.protocol}`;
}

function cutOf(upgrade: Upgrade, connection: Connection): Cut | undefined {
  const { before, after, changed } = policiesOf(upgrade);
  const { source, target, from, port } = connection;
  const [oldSource, oldTarget] = [earlierFormOf(upgrade, source), earlierFormOf(upgrade, target)];
  const isUsers = (object: Resource): boolean => dependantsOf(upgrade).includes(object);
  const denial = denialOf(upgrade, after, connection);
  if (!oldSource || !oldTarget) {
    // The chart knows whom its new pods call, and does not know the user's policies.
    const isByUsers = denial && from === 'source' && isUsers(denial.policy) && !isUsers(source);
    return isByUsers ? { connection, ...denial, isProven: false } : undefined;
  }
  const oldPort = portsOf(oldTarget).find(({ name }) => name && name === port.name) ?? port;
  const earlier = { ...connection, source: oldSource, target: oldTarget, port: oldPort };
  if (changed.length === 0 || denialOf(upgrade, before, earlier)) return undefined;
  if (!denial) {
    const passing =
      from === 'source' &&
      (denialOf(upgrade, after, { ...earlier, source }) ??
        denialOf(upgrade, after, { ...connection, source: oldSource }));
    return passing ? { connection, ...passing, isProven: false, duringRollout: true } : undefined;
  }
  const isClosed =
    policiesThatDeny(after, { pod: peerOf(upgrade, target), direction: 'ingress', peer: 'anyone', port }).length > 0;
  const isProven = from === 'source' ? isUsers(source) : from === 'outside' || (isClosed && source !== target);
  return { connection, ...denial, isProven };
}

/** Both ends must allow a connection. Of the policies that stop it, one that the upgrade changes is named. */
function denialOf(
  upgrade: Upgrade,
  policies: readonly Resource[],
  { source, from, target, port }: Connection,
): Pick<Cut, 'policy' | 'direction'> | undefined {
  if (usesHostNetwork(target) || (from === 'source' && usesHostNetwork(source))) return undefined;
  const [callee, caller] = [peerOf(upgrade, target), from === 'source' ? peerOf(upgrade, source) : from];
  const ingress = policiesThatDeny(policies, { pod: callee, direction: 'ingress', peer: caller, port });
  const egress =
    typeof caller === 'object'
      ? policiesThatDeny(policies, { pod: caller, direction: 'egress', peer: callee, port })
      : [];
  const denying = ingress.length > 0 ? ingress : egress;
  const policy = denying.find((one) => policiesOf(upgrade).changed.includes(one)) ?? denying[0];
  return policy && { policy, direction: ingress.length > 0 ? 'ingress' : 'egress' };
}

function describeCaller({ source, from, target }: Connection): string {
  if (from === 'source') return describeResource(source);
  if (from === 'outside') return `outside clients of ${describeResource(source)}`;
  return source === target
    ? 'Prometheus in another namespace'
    : `the traffic for ${describeResource(source)} from another namespace`;
}
