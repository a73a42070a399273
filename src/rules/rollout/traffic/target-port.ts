import { objectsInSight } from '../../../analysis/in-sight';
import { declaredPortFor, servicePortsOf, workloadsBehind } from '../../../analysis/network/endpoints';
import { describePort, hasPort, isService, portsOf } from '../../../analysis/network/ports';
import { valuesKeyBehind } from '../../../analysis/values-keys';
import { describeResource, keyOf } from '../../../model/resource';
import { listOf } from '../../../model/words';
import { unique } from '../../../util/collections';
import { valueAt } from '../../../util/path';
import type { Rule } from '../../rule';
import { continuedPairs, isToldPort, lastingServices } from './pairs';

export const targetPortMissing: Rule = {
  id: 'target-port-missing',
  surface: 'manifest',
  effect: 'regression',
  title: 'A Service comes to lead to a port that its pods do not have',
  explanation:
    'A Service port that worked gets a targetPort that no pod declares. With a name, the port has no endpoints. With ' +
    'a number it is a warning, as the image may listen there. A targetPort that is left out is the number of the ' +
    "Service's own port.",
  example: 'The Service moves from port 8080 to 80 and has no targetPort, while the pods stay on 8080.',
  remedy: "Set the Service's targetPort to a port of the pods.",
  *check(upgrade) {
    const { before, after } = objectsInSight(upgrade);
    const renamed = continuedPairs(upgrade).filter((pair) => isService(pair.new) && pair.old.name !== pair.new.name);
    for (const { old, new: service } of [...lastingServices(upgrade), ...renamed]) {
      const [had, has] = [workloadsBehind(old, before.all), workloadsBehind(service, after.all)];
      const worked = servicePortsOf(old).filter((port) => had.some((workload) => declaredPortFor(workload, port)));
      const offered = has.flatMap(portsOf);
      for (const port of has.length > 0 ? servicePortsOf(service) : []) {
        const { target, path } = port;
        if (has.some((workload) => declaredPortFor(workload, port))) continue;
        if (!worked.some(({ name, number }) => name === port.name || number === port.number)) continue;
        // `selector-broken` tells of a written targetPort that the pods give up.
        const isWritten = valueAt(service.body, [...path, 'targetPort']) !== undefined;
        const isGivenUp = had.some((one) => hasPort(one, target)) && !has.some((one) => hasPort(one, target));
        if (isWritten && isGivenUp && keyOf(old) === keyOf(service)) continue;
        const mayListen =
          typeof target === 'number' && (offered.length === 0 || has.some((one) => isToldPort(upgrade, one, target)));
        if (mayListen) continue;
        const key = valuesKeyBehind(upgrade, service, [...path, 'targetPort']);
        yield {
          resource: service,
          path: [...path, 'targetPort'],
          effect: typeof target === 'number' ? 'breaking' : undefined,
          message: `Its port ${describePort(port)} leads to port ${target} of ${listOf(has.map(describeResource))}, which declares ${listOf(unique(offered.map(describePort))) || 'none'}, so its clients get no answer.`,
          fix: `Set ${key ?? 'its targetPort'} to a port of the pods.`,
        };
      }
    }
  },
};
