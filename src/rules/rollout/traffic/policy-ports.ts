// What a changed NetworkPolicy closes to everyone, so that no caller needs to be in sight.
import { textGivenTo } from '../../../analysis/container-settings';
import { objectsInSight } from '../../../analysis/in-sight';
import type { Connection } from '../../../analysis/network/connections';
import { podPortFor, servicePortsOf, workloadsBehind } from '../../../analysis/network/endpoints';
import { type Port, describePort, isService, portsOf } from '../../../analysis/network/ports';
import { workloadPairs } from '../../../analysis/removals';
import { ownBindingsOf } from '../../../analysis/rights/accounts';
import { type Direction, type Peer, policiesThatDeny } from '../../../kubernetes/network-policy';
import { containersOf } from '../../../kubernetes/pods';
import type { ResourcePair } from '../../../model/changes';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { unique, uniqueBy } from '../../../util/collections';
import { scalarsOf } from '../../../util/path';
import type { Detection } from '../../rule';
import { fixForPolicy, peerOf, policiesOf, usesHostNetwork } from './policies';

/** A way out that pods need, which is open if one of its ports is. */
interface WayOut {
  readonly name: string;
  readonly peer: Peer;
  readonly ports: readonly Port[];
}

const tcp = (number: number): Port => ({ number, protocol: 'TCP' });
const DNS: WayOut = {
  name: 'DNS',
  peer: 'elsewhere',
  ports: [53, 5353].map((number) => ({ number, protocol: 'UDP', name: 'dns' })),
};
const API_SERVER: WayOut = { name: 'the API server', peer: 'anyone', ports: [443, 6443, 8443].map(tcp) };
const REMOTE_ADDRESS = /(?:(https?):\/\/)?(?<![\w.-])((?:[a-z\d-]+\.)+[a-z]{2,})(?::(\d{2,5}))?(?![\w.-])/g;

/** The ports that a Service leads to or the user's values give, but for those that are told with their callers. */
export function* closedPorts(upgrade: Upgrade, told: readonly Connection[]): Generator<Detection> {
  const { after } = objectsInSight(upgrade);
  const served = after.all
    .filter(isService)
    .flatMap((service) =>
      workloadsBehind(service, after.all).flatMap((workload) =>
        servicePortsOf(service).map((port) => ({ workload, port: podPortFor(workload, port) })),
      ),
    );
  const given = new Set(
    scalarsOf(upgrade.new.values.merged).flatMap(([path, value]) => (/port/i.test(path.join()) ? [value] : [])),
  );
  for (const pair of workloadPairs(upgrade)) {
    const used = [
      ...served.flatMap(({ workload, port }) => (workload === pair.new && port ? [port] : [])),
      ...portsOf(pair.new).filter(({ number }) => given.has(number)),
    ];
    const closed = uniqueBy(used, describePort)
      .filter(({ number }) => !told.some(({ target, port }) => target === pair.new && port.number === number))
      .filter(
        ({ number }) => portsOf(pair.old).some((port) => port.number === number) || portsOf(pair.old).length === 0,
      )
      .map((port) => ({ port, policy: closedBy(upgrade, pair, 'ingress', { peer: 'anyone', ports: [port] }) }))
      .filter(({ policy }) => policy);
    const policy = closed[0]?.policy;
    if (!policy) continue;
    yield {
      resource: policy,
      path: `ingress to ${pair.new.name}`,
      effect: 'breaking',
      message: `No NetworkPolicy lets anything reach port ${listOf(
        closed.map(({ port }) => describePort(port)),
      )} of ${describeResource(pair.new)}.`,
      fix: fixForPolicy(upgrade, policy, 'Ingress'),
    };
  }
}

export function* closedWaysOut(upgrade: Upgrade): Generator<Detection> {
  for (const pair of workloadPairs(upgrade)) {
    const ways = [
      DNS,
      ...(ownBindingsOf(upgrade, pair.new).length > 0 ? [API_SERVER] : []),
      ...remoteHostsOf(upgrade, pair.new),
    ];
    const closed = ways
      .map((way) => ({ way, policy: closedBy(upgrade, pair, 'egress', way) }))
      .filter(({ policy }) => policy);
    const policy = closed[0]?.policy;
    if (!policy) continue;
    yield {
      resource: policy,
      path: `egress from ${pair.new.name}`,
      effect: 'breaking',
      message: `No NetworkPolicy lets the pods of ${describeResource(pair.new)} reach ${listOf(unique(closed.map(({ way }) => way.name)))}.`,
      fix: fixForPolicy(upgrade, policy, 'Egress'),
    };
  }
}

/** The policy that closes what was open, if the upgrade changes one of the pod's. */
function closedBy(
  upgrade: Upgrade,
  pair: ResourcePair,
  direction: Direction,
  { peer, ports }: Omit<WayOut, 'name'>,
): Resource | undefined {
  const { before, after, changed } = policiesOf(upgrade);
  const denying = (policies: readonly Resource[], workload: Resource): Resource[] => {
    const denials = ports.map((port) =>
      policiesThatDeny(policies, { pod: peerOf(upgrade, workload), direction, peer, port }),
    );
    return denials.every((some) => some.length > 0) ? denials.flat() : [];
  };
  if (usesHostNetwork(pair.new) || denying(before, pair.old).length > 0) return undefined;
  const now = denying(after, pair.new);
  return now.find((policy) => changed.includes(policy)) ?? now[0];
}

/** The addresses in the user's values that a workload is given. Only the port is told, as an address may be private. */
function remoteHostsOf(upgrade: Upgrade, workload: Resource): WayOut[] {
  const given = JSON.stringify(upgrade.new.values.merged);
  const text = containersOf(workload).map((container) =>
    textGivenTo(objectsInSight(upgrade).after, workload, container),
  );
  return [...text.join('\n').matchAll(REMOTE_ADDRESS)].flatMap(([, scheme, host = '', written]) => {
    const port = Number(written ?? (scheme && (scheme === 'https' ? 443 : 80)));
    if (!port || !given.includes(host) || host.includes(`.${workload.namespace}`)) return [];
    const peer = /\.svc(?:\.|$)/.test(host) ? 'anyone' : 'outside';
    return [{ name: `port ${port} of a host that your values name`, peer, ports: [tcp(port)] }];
  });
}
