// A release whose own chart cannot be upgraded to breaks every user, whatever its surfaces say.
import { posix } from 'node:path';
import { PROJECT_RELEASE, sideOfProjectChart } from '../gather/project/contents';
import type { PolicyRequest } from '../gather/project/review';
import type { Finding } from '../model/finding';
import type { Results } from '../model/report';
import { describeResource, isCrd } from '../model/resource';
import type { Break } from '../policy/changes';
import type { ProjectChart } from '../policy/release';
import type { Review } from '../policy/review';
import { mapParallel } from '../sources/parallel';
import { checkUpgrade } from './upgrade';

export interface ChartUpgrade extends Pick<Results, 'notChecked' | 'secrets'> {
  readonly breaks: Break[];
}

/** What `diff` finds refused or lost between the two releases of each chart. */
export function checkChartUpgrades(review: Review, target: string, request: PolicyRequest): Promise<ChartUpgrade[]> {
  const pairs = review.new.charts.flatMap((next) => {
    const old = review.old.charts.find(({ name }) => name === next.name);
    return old?.objects?.length && next.objects ? [{ old, next }] : [];
  });
  const upgrade = (from: ProjectChart, to: ProjectChart): Promise<Results> =>
    checkUpgrade({
      ...PROJECT_RELEASE,
      target,
      old: sideOfProjectChart(from.source, request.values),
      new: sideOfProjectChart(to.source, request.values),
      knowledge: request.knowledge,
    });

  return mapParallel(pairs, async ({ old, next }) => {
    const { findings, notChecked, secrets } = await upgrade(old, next);
    const harms = findings.filter(isHarm);
    // What the old chart does to itself, such as using an API that is gone, is not this release's doing.
    const inherited = harms.length > 0 ? (await upgrade(old, old)).findings.map(({ fingerprint }) => fingerprint) : [];
    return {
      breaks: harms.filter(({ fingerprint }) => !inherited.includes(fingerprint)).map((harm) => breakOf(next, harm)),
      notChecked: notChecked.filter(({ limit }) => limit === undefined),
      secrets,
    };
  });
}

/** The policy's own rules judge the CRDs. */
function isHarm({ effect, surface, resource }: Finding): boolean {
  const isOwn = surface !== 'crd' && surface !== 'registry' && !(resource && isCrd(resource));
  return isOwn && (effect === 'rejected' || effect === 'data-loss');
}

function breakOf({ name, folder }: ProjectChart, { effect, rule, resource, path, message, location }: Finding): Break {
  const outcome = effect === 'rejected' ? 'is rejected' : 'loses data';
  return {
    harmsUpgrade: true,
    id: [name, rule, resource?.kind, resource?.name, path].filter(Boolean).join(':'),
    summary: `An upgrade of the chart ${name} ${outcome}${resource ? ` at ${describeResource(resource)}` : ''}: ${message.replace(/\.$/, '')}`,
    location: location && !location.line ? { file: posix.join(folder, location.file) } : location,
  };
}
