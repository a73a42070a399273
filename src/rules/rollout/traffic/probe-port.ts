import { describePort, hasPort, portsOf } from '../../../analysis/network/ports';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { valuesKeyBehind } from '../../../analysis/values-keys';
import { type Part, containerPairs, containersOf, partsAt } from '../../../kubernetes/pods';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { asObject, asString } from '../../../util/json';
import type { FieldPath } from '../../../util/path';
import type { Rule } from '../../rule';
import { isToldPort } from './pairs';

/** What comes of each probe when nothing answers it. */
const FAILURES = {
  startupProbe: 'the pods never get ready',
  readinessProbe: 'the pods never get ready',
  livenessProbe: 'the container is restarted again and again',
};

interface Probe {
  readonly name: keyof typeof FAILURES;
  readonly port: string | number;
  readonly path: FieldPath;
}

export const probePortMissing: Rule = {
  id: 'probe-port-missing',
  surface: 'manifest',
  effect: 'regression',
  title: 'A probe asks for a port that the container does not have',
  explanation:
    "The kubelet looks a probe's port up by name in the same container. With no such port a readiness or startup " +
    'probe never passes, and a liveness probe never runs. A number that the pod gives up for another is a warning, as ' +
    'the image may still listen there.',
  example: 'The container port is renamed from web to http, and your readinessProbe still asks for web.',
  remedy: 'Point the probe at a port that the new container has.',
  *check(upgrade) {
    for (const { workload, old, pods } of rolloutsOf(upgrade)) {
      if (pods === 'kept') continue;
      const pairs = old ? containerPairs(old, workload) : [];
      for (const container of containersOf(workload)) {
        const earlier = pairs.find((pair) => pair.new.value === container.value)?.old;
        for (const probe of probesOf(container)) {
          const { name, port, path } = probe;
          const isNamed = typeof port === 'string';
          if (!(isNamed ? isNewlyUnknown(probe, container, earlier) : old && hasMoved(upgrade, port, old, workload)))
            continue;
          const isIdle = isNamed && name === 'livenessProbe';
          const outcome = isIdle ? 'a container that hangs is no longer restarted' : FAILURES[name];
          const offered = listOf(portsOf(workload).map(describePort)) || 'no port';
          const key = valuesKeyBehind(upgrade, workload, path);
          yield {
            resource: workload,
            path,
            effect: isNamed && !isIdle ? undefined : 'breaking',
            message: `The ${name} of container ${asString(container.value.name)} asks for port ${port}, which it does not declare, so ${isNamed ? '' : 'unless it still listens there, '}${outcome}. The pod has ${offered}.`,
            fix: `Change ${key ?? 'the probe in your values'} to a port of that container.`,
          };
        }
      }
    }
  },
};

function probesOf(container: Part): Probe[] {
  return (Object.keys(FAILURES) as Probe['name'][]).flatMap((name) =>
    ['httpGet', 'tcpSocket', 'grpc'].flatMap((handler): Probe[] => {
      const { port, host } = asObject(asObject(container.value[name])[handler]);
      const isOwn = typeof port === 'string' || (typeof port === 'number' && !host);
      return isOwn ? [{ name, port, path: [...container.path, name, handler, 'port'] }] : [];
    }),
  );
}

function isNewlyUnknown({ name, port }: Probe, container: Part, earlier: Part | undefined): boolean {
  const lacks = (one: Part): boolean => !partsAt(one, ['ports']).some(({ value }) => value.name === port);
  const wasSo = earlier && lacks(earlier) && probesOf(earlier).some((one) => one.name === name && one.port === port);
  return lacks(container) && !wasSo;
}

/** Whether the pod gives the number up, and declares one that it did not have. */
function hasMoved(upgrade: Upgrade, port: number, old: Resource, next: Resource): boolean {
  if (!hasPort(old, port) || hasPort(next, port)) return false;
  return portsOf(next).some(({ number }) => !hasPort(old, number)) && !isToldPort(upgrade, next, port);
}
