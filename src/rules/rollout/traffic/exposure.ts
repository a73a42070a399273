import { isService } from '../../../analysis/network/ports';
import { restsOnPlaceholder } from '../../../analysis/placeholders';
import { removalsOf, workloadPairs } from '../../../analysis/removals';
import { isUsersChoice, valuesKeyBehind, valuesKeyFor } from '../../../analysis/values-keys';
import { type ResourcePair, liveObject } from '../../../model/changes';
import type { Effect } from '../../../model/finding';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { asObject, asString, objectsIn, stringsIn } from '../../../util/json';
import { type FieldPath, valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { heldPortsOf, lostHostPorts, lostNodePorts } from './node-ports';
import { continuedPairs } from './pairs';

/** Each type has all that those before it have. */
const TYPES = ['ExternalName', 'ClusterIP', 'NodePort', 'LoadBalancer'];

export const outsideAddressChanged: Rule = {
  id: 'outside-address-changed',
  surface: 'manifest',
  effect: 'regression',
  title: 'The address at which clients outside the cluster arrive changes',
  explanation:
    'A Service that stops being a LoadBalancer, or is made anew under another name, gives its address back, and may ' +
    'not get it again. Node ports, external IPs and host ports go likewise. A Service that opens to the outside is a ' +
    'warning. So is a change in plain manifests, and one that your own values ask for is a note.',
  example: 'The default service.type goes from LoadBalancer to ClusterIP.',
  remedy: 'Pin the type, address or port in your values, or move the clients and DNS records first.',
  *check(upgrade) {
    for (const pair of continuedPairs(upgrade).filter(({ old }) => isService(old))) {
      const typeChange = changeOfType(upgrade, pair);
      const found = typeChange ? [typeChange] : [...changesOfAddress(upgrade, pair)];
      yield* found.filter(
        ({ path = [] }) => typeof path === 'string' || !restsOnPlaceholder(upgrade, path, pair.new, pair.old),
      );
    }
    for (const pair of workloadPairs(upgrade)) yield* lostHostPorts(pair);
  },
};

function typeOf({ body }: Resource): string {
  return asString(valueAt(body, 'spec.type')) || 'ClusterIP';
}

function isExposed(service: Resource): boolean {
  return TYPES.indexOf(typeOf(service)) >= TYPES.indexOf('NodePort');
}

function effectAt(upgrade: Upgrade, service: Resource, path: FieldPath, effect?: Effect): Effect | undefined {
  if (!upgrade.new.chart) return 'breaking';
  return isUsersChoice(upgrade, valueAt(service.body, path)) ? 'note' : effect;
}

function changeOfType(upgrade: Upgrade, { old, new: service }: ResourcePair): Detection | undefined {
  const [before, after] = [typeOf(old), typeOf(service)];
  const isLoss = isExposed(old) && TYPES.indexOf(after) < TYPES.indexOf(before);
  const isRenamed = old.name !== service.name;
  if (!isLoss && (isRenamed || isExposed(old) || !isExposed(service))) return undefined;
  const path = ['spec', 'type'];
  const nodePorts = listOf(
    heldPortsOf(upgrade, old).flatMap(({ nodePort }) => (typeof nodePort === 'number' ? String(nodePort) : [])),
  );
  const lost =
    before === 'LoadBalancer'
      ? `its load balancer and ${addressOf(upgrade, old)}`
      : `its node ports ${nodePorts}`.trim();
  const outcome = isLoss
    ? `it gives up ${lost}, and clients outside the cluster get no answer`
    : 'it can be reached from outside the cluster';
  const key = valuesKeyBehind(upgrade, service, path) ?? valuesKeyFor(upgrade, service, 'service.type');
  return {
    resource: service,
    path,
    // A renamed Service is only the likely successor.
    effect: effectAt(upgrade, service, path, isLoss && !isRenamed ? undefined : 'breaking'),
    message: `Its type goes from ${before}${isRenamed ? ` (as ${old.name})` : ''} to ${after}, so ${outcome}.`,
    fix: `Set ${key ?? 'its type in your values'} to ${before}.`,
    change: { before, after },
  };
}

function addressOf(upgrade: Upgrade, service: Resource): string {
  const [{ ip, hostname } = {}] = objectsIn(valueAt(liveObject(upgrade, service)?.body, 'status.loadBalancer.ingress'));
  const address = asString(ip ?? hostname);
  return address ? `the address ${address}` : 'its address';
}

function* changesOfAddress(upgrade: Upgrade, { old, new: service }: ResourcePair): Generator<Detection> {
  const [before, after] = [asObject(old.body.spec), asObject(service.body.spec)];
  const at = (path: FieldPath, message: string, effect?: Effect): Detection => ({
    resource: service,
    path,
    effect: effectAt(upgrade, service, path, effect),
    message,
    fix: `Keep the old one through ${valuesKeyBehind(upgrade, service, path) ?? 'your values'}, or move the clients first.`,
  });
  const lostIps = stringsIn(before.externalIPs).filter((ip) => !stringsIn(after.externalIPs).includes(ip));
  if (lostIps.length > 0) yield at(['spec', 'externalIPs'], `It no longer answers at ${listOf(lostIps)}.`, 'breaking');
  if (!isExposed(old)) return;

  const isMadeAnew = removalsOf(upgrade).some(({ resource, spared }) => resource === old && !spared);
  const pinned = asString(before.loadBalancerIP);
  if (
    typeOf(old) === 'LoadBalancer' &&
    pinned &&
    pinned !== after.loadBalancerIP &&
    !JSON.stringify(service.body.metadata).includes(pinned)
  ) {
    yield at(
      ['spec', 'loadBalancerIP'],
      `It no longer asks for the address ${pinned}, so clients that use it may get no answer.`,
      after.loadBalancerIP ? undefined : 'breaking',
    );
  } else if (typeOf(old) === 'LoadBalancer' && isMadeAnew && !pinned) {
    yield at(
      ['metadata', 'name'],
      `It takes the place of ${describeResource(old)} with a load balancer of its own, so ${addressOf(upgrade, old)} is given up.`,
      'breaking',
    );
  }
  for (const { nodePort, index } of lostNodePorts(upgrade, { old, new: service }, isMadeAnew)) {
    yield at(
      ['spec', 'ports', index, 'nodePort'],
      `It gives up node port ${nodePort}, so clients that use it get no answer.`,
      typeOf(old) === 'LoadBalancer' ? 'breaking' : undefined,
    );
  }
}
