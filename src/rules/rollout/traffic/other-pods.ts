import { commandLineOf } from '../../../analysis/container-settings';
import { objectsInSight } from '../../../analysis/in-sight';
import {
  type ServicePort,
  declaredPortFor,
  podPortFor,
  servicePortsOf,
  workloadsBehind,
} from '../../../analysis/network/endpoints';
import { describePort, portsOf } from '../../../analysis/network/ports';
import { stemOf } from '../../../analysis/removals';
import { labelsOf } from '../../../analysis/selectors';
import { stepOf } from '../../../analysis/sequence';
import { rolloutsOf } from '../../../analysis/sequence/rollouts';
import { parseImage } from '../../../kubernetes/image';
import { containersOf, partsAt } from '../../../kubernetes/pods';
import type { ResourcePair } from '../../../model/changes';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { asString } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { valueAt } from '../../../util/path';
import type { Rule } from '../../rule';
import { earlierFormOf, isToldPort, lastingServices } from './pairs';

export const serviceSelectsOtherPods: Rule = {
  id: 'service-selects-other-pods',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A Service starts to send traffic to pods of another component',
  explanation:
    'A Service takes in every pod that has its labels, so a new component, Job or hook with the same labels gets a ' +
    'share of the requests. It is an error where lasting pods declare other ports than the one that is sent to. Pods ' +
    'that lack a named target port get no traffic, and more pods of the same program and port are meant to.',
  example: 'A new migration Job carries app=shop, and requests to the Service fail while it runs.',
  remedy: 'Give those pods labels of their own, or narrow the selector, through your values.',
  *check(upgrade) {
    for (const pair of lastingServices(upgrade)) {
      const { old, new: service } = pair;
      // A headless Service often lists several components on purpose, for them to find one another.
      if (valueAt(service.body, 'spec.clusterIP') === 'None') continue;
      const served = workloadsBehind(old, objectsInSight(upgrade).before.all).filter(isLasting);
      const inBothVersions = served.flatMap((one) => [one, objectsInSight(upgrade).after.find(one) ?? one]);
      const strays = newcomersTo(upgrade, pair, served).flatMap(({ workload, via }) => {
        const ports = servicePortsOf(via).filter((port) => goesAstray(port, workload, inBothVersions));
        return ports.length > 0 ? [{ workload, ports }] : [];
      });
      const [first] = strays;
      if (!first) continue;
      const isProven = strays.some(({ workload, ports }) => ports.some((port) => isClosed(upgrade, workload, port)));
      const during = strays.some(({ workload }) => isLasting(workload)) ? '' : ' while they run';
      yield {
        resource: service,
        path: ['spec', 'selector'],
        effect: isProven ? 'regression' : undefined,
        message: `It also selects the pods of ${listOf(
          strays.map(({ workload }) => describeResource(workload)),
        )}, so${during} they take a share of the requests to port ${listOf(first.ports.map(describePort))} from ${listOf(served.map(describeResource))}.`,
        fix: 'Give those pods labels of their own through your values, or turn that component off.',
      };
    }
  },
};

function isLasting({ kind }: Resource): boolean {
  return !['Job', 'CronJob', 'Pod'].includes(kind);
}

const hooksWithPods = memoize((upgrade: Upgrade) => rolloutsOf(upgrade).filter(({ isHook }) => isHook));

/** The workloads that join those that the Service had, each with the version of the Service that selects it. */
function newcomersTo(
  upgrade: Upgrade,
  { old, new: service }: ResourcePair,
  served: readonly Resource[],
): { workload: Resource; via: Resource }[] {
  const hooks = hooksWithPods(upgrade);
  const wasSelected = (earlier: Resource | undefined): boolean =>
    !!earlier && workloadsBehind(old, [earlier]).length > 0;
  const selected = workloadsBehind(service, objectsInSight(upgrade).after.all).filter(
    (workload) => !hooks.some((hook) => hook.workload === workload),
  );
  // Without one of its former workloads, the Service has moved on to others.
  if (!selected.some((workload) => served.some((one) => one === earlierFormOf(upgrade, workload)))) return [];
  const joined = selected.filter((workload) => !wasSelected(earlierFormOf(upgrade, workload)));
  const passing = hooks.flatMap(({ workload, old: earlier }) => {
    const via = stepOf(upgrade, workload)?.stage.phase === 'pre' ? old : service;
    const formerHook = earlier ?? upgrade.old.hooks.find((hook) => isSameHook(hook, workload));
    return workloadsBehind(via, [workload]).length > 0 && !wasSelected(formerHook) ? [{ workload, via }] : [];
  });
  return [...joined.map((workload) => ({ workload, via: service })), ...passing];
}

/** A hook's name may end in the version or the revision. */
function isSameHook(a: Resource, b: Resource): boolean {
  return a.kind === b.kind && stemOf(a.name) === stemOf(b.name);
}

function goesAstray(port: ServicePort, workload: Resource, served: readonly Resource[]): boolean {
  if (!podPortFor(workload, port)) return false;
  const programs = served.flatMap(programsOf);
  return !declaredPortFor(workload, port) || !programsOf(workload).some((program) => programs.includes(program));
}

function isClosed(upgrade: Upgrade, workload: Resource, port: ServicePort): boolean {
  if (!isLasting(workload) || portsOf(workload).length === 0 || declaredPortFor(workload, port)) return false;
  return !isToldPort(upgrade, workload, Number(port.target));
}

/** What listens in a pod: each image with its command line and first port, and the component that the labels call it. */
function programsOf(workload: Resource): string[] {
  const labels = labelsOf(workload);
  const component = labels['app.kubernetes.io/component'] ?? labels.component;
  return containersOf(workload).flatMap((container) => {
    const [port] = partsAt(container, ['ports']);
    const { repository } = parseImage(asString(container.value.image) ?? '');
    return port ? JSON.stringify([repository, commandLineOf(container), port.value.containerPort, component]) : [];
  });
}
