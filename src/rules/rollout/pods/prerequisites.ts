import { jobsThatCreate, preparationOf, unlessPrepared } from '../../../analysis/hooks/preparations';
import { listAll, lookUp } from '../../../analysis/lookup';
import { objectsBeforeAndAfter } from '../../../analysis/objects';
import { isPlaceholder } from '../../../analysis/placeholders';
import { isUp } from '../../../analysis/pods/running';
import { type PodStart, changedStartsOf } from '../../../analysis/pods/starts';
import { shippedObject } from '../../../analysis/sequence';
import { SYSTEM_PRIORITIES } from '../../../kubernetes/pod/admission';
import { type Prerequisite, prerequisitesOf } from '../../../kubernetes/pod/prerequisites';
import { podTemplateOf } from '../../../kubernetes/pods';
import type { NotChecked } from '../../../model/finding';
import { describeResource } from '../../../model/resource';
import { type Upgrade, objectsOf } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { groupBy, unique } from '../../../util/collections';
import { didYouMean } from '../../../util/suggest';
import type { Detection, Rule } from '../../rule';
import { podFinding } from './findings';
import { makerOf } from './makers';

/** By kind: what the lack of it does, completing "so". */
const CONSEQUENCES: Record<string, string> = {
  ServiceAccount: 'the server refuses its pods',
  PriorityClass: 'the server refuses its pods',
  RuntimeClass: 'the server refuses its pods',
  PersistentVolumeClaim: 'its pods stay Pending',
  Secret: 'its containers cannot start',
  ConfigMap: 'its containers cannot start',
};

export const podPrerequisiteMissing: Rule = {
  id: 'pod-prerequisite-missing',
  surface: 'manifest',
  effect: 'regression',
  title: 'A pod needs an object that does not exist',
  explanation:
    'A pod names an account, a priority or runtime class, a Secret, a ConfigMap or a claim that neither the release ' +
    'nor the cluster has. This needs a cluster to be checked. It is a warning where a hook or an operator may create ' +
    'the object, and for a pull secret, without which a public image is still pulled.',
  example: 'Your existingSecret is misspelt, or the chart now reads a Secret that it does not render for your values.',
  remedy: 'Correct the value that names the object, or create the object before the upgrade.',
  needs: (upgrade) =>
    changedStartsOf(upgrade).flatMap((start) => openPrerequisites(upgrade, start).map(({ target }) => target)),
  *check(upgrade) {
    if (!upgrade.cluster.live) return yield* unseenOf(upgrade);
    for (const start of changedStartsOf(upgrade)) {
      const absent = openPrerequisites(upgrade, start).filter(
        ({ target }) => lookUp(upgrade, target).status === 'absent',
      );
      for (const [, [first]] of groupBy(absent, nameOf)) yield* detect(upgrade, start, first);
    }
  },
};

/** With no cluster to ask. That a key was not seen is said by the rule on keys. */
function unseenOf(upgrade: Upgrade): NotChecked[] {
  if (upgrade.operation === 'install') return [];
  const earlier = new Set(objectsOf(upgrade.old).filter(podTemplateOf).flatMap(prerequisitesOf).map(nameOf));
  const names = changedStartsOf(upgrade).flatMap((start) =>
    openPrerequisites(upgrade, start)
      .filter((each) => !earlier.has(nameOf(each)) && !each.path.includes('valueFrom'))
      .filter(({ target }) => !lookUp(upgrade, target).object && !makerOf(upgrade, start, target)?.isCertain)
      .map(nameOf),
  );
  const what = `whether the cluster has ${listOf(unique(names))}`;
  return names.length > 0 ? [{ what, why: 'the new pods need that, and it was not seen', limit: 'no-cluster' }] : [];
}

function nameOf({ target }: Prerequisite): string {
  return describeResource({ apiVersion: '', ...target });
}

/** Other rules see to what the release has or had. Kubernetes itself makes the rest. */
function openPrerequisites(upgrade: Upgrade, { workload }: PodStart): Prerequisite[] {
  const isBuiltIn = ({ kind, name }: Prerequisite['target']): boolean =>
    ['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt'].includes(`${kind}/${name}`) ||
    (kind === 'PriorityClass' && SYSTEM_PRIORITIES.has(name));
  const { before } = objectsBeforeAndAfter(upgrade);
  return prerequisitesOf(workload).filter(
    ({ target }) =>
      !isBuiltIn(target) && !isPlaceholder(target.name) && !shippedObject(upgrade, target) && !before.find(target),
  );
}

function* detect(upgrade: Upgrade, start: PodStart, prerequisite: Prerequisite): Generator<Detection> {
  const { target, path, isPullSecret } = prerequisite;
  const name = nameOf(prerequisite);
  // What the old pods lack too matters only if they run, and are now replaced.
  const isStanding = start.old !== undefined && prerequisitesOf(start.old).map(nameOf).includes(name);
  if (isStanding && (isPullSecret || !start.startsNow || !(start.isHook || isUp(upgrade, start.old)))) return;
  const maker = makerOf(upgrade, start, target);
  const preparation = preparationOf(upgrade, 'create', target, start.deadline);
  // What a Job creates too late is a fault of the order.
  if (maker?.isCertain || (!preparation && jobsThatCreate(upgrade, target).length > 0)) return;
  const { unseen } = upgrade.circumstances;
  const doubt = maker?.says ?? (unseen && 'something that is applied earlier brings it');
  const others = listAll(upgrade, { ...target, name: undefined }).objects.map((object) => object.name);
  const consequence = isPullSecret ? 'a private image cannot be pulled' : CONSEQUENCES[target.kind];
  const finding = podFinding(upgrade, start, {
    path,
    cause: `It needs ${name}, which neither the release nor the cluster has, so ${consequence}${doubt ? ` unless ${doubt}` : ''}.`,
    fix: `Create it before you upgrade, or correct the name${didYouMean(target.name, others) || '.'}`,
    isDoubtful: isPullSecret || doubt !== undefined,
  });
  yield unlessPrepared(finding, preparation);
}
