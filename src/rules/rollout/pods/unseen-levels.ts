import { lookUp } from '../../../analysis/lookup';
import { type PodStart, changedStartsOf, podStartsOf } from '../../../analysis/pods/starts';
import type { Admission } from '../../../kubernetes/pod/admission';
import { securityFaults } from '../../../kubernetes/pod/security';
import type { Level } from '../../../kubernetes/pod/security-standards';
import { minorOf } from '../../../kubernetes/version';
import type { NotChecked } from '../../../model/finding';
import { describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf } from '../../../model/words';
import { groupBy } from '../../../util/collections';

const LEVELS: readonly Level[] = ['baseline', 'restricted'];

/** With no cluster and no Namespace in sight: the level that all the old pods met, and that a new one does not. */
export function* unseenLevels(upgrade: Upgrade): Generator<NotChecked> {
  if (upgrade.cluster.live) return;
  const version = minorOf(upgrade.cluster.kubeVersion);
  const breaks = (admission: Admission | undefined, level: Level): boolean =>
    admission !== undefined && securityFaults(admission.pod, { level, version }).length > 0;
  for (const [name, starts] of groupBy(changedStartsOf(upgrade), ({ workload }) => workload.namespace)) {
    const earlier = podStartsOf(upgrade).filter(({ old }) => old && old.namespace === name);
    if (!name || earlier.length === 0 || lookUp(upgrade, { kind: 'Namespace', name }).object) continue;
    const offenders = (level: Level): PodStart[] => starts.filter(({ next }) => breaks(next(), level));
    const level = LEVELS.find(
      (each) => !earlier.some(({ previous }) => breaks(previous(), each)) && offenders(each).length > 0,
    );
    if (!level) continue;
    const names = listOf(offenders(level).map(({ workload }) => describeResource(workload)));
    yield {
      what: `whether namespace ${name} enforces Pod Security level ${level}`,
      why: `the old pods met it, and those of ${names} do not`,
      limit: 'no-cluster',
    };
  }
}
