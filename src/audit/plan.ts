import type { Deployable } from '../gitops/deployable';
import { type Report, type Results, type UpgradePlan, joinResults } from '../model/report';
import { CheckError, expectedOnly } from '../util/errors';
import { once } from '../util/memoize';
import { floorOf, isRange, isValidRange, newestIn } from '../util/version-range';
import { buildReport, fails } from '../verdict/verdict';
import { ClusterManifests } from './cluster-manifests';
import { type Comparing, compare } from './compare';
import type { AuditOptions, Job } from './job';
import {
  type PinnedDeployable,
  describeDeployable,
  floatingNote,
  gapsJob,
  listed,
  pinsOf,
  withTarget,
} from './targets';
import { type Step, highestPassing, splitVersion, versionsAfter } from './versions';

/** Why a version does not pass. */
interface Obstacle {
  readonly id: string;
  readonly rule?: string;
  readonly message: string;
}

/** The jobs of `--to`: one for each pin of something that has versions. */
export function planJobs(deployables: readonly Deployable[], step: Step, options: AuditOptions): Job[] {
  const comparing = { ...options, manifests: new ClusterManifests(deployables) };
  const jobs = deployables
    .flatMap(pinsOf)
    .filter(({ pin }) => pin.move)
    .map((pinned) => ({
      name: pinned.name,
      target: () => describeDeployable(pinned.deployable, pinned.name, pinned.pin),
      run: () => plan(pinned, step, comparing),
    }));
  return [...jobs, ...deployables.map((deployable) => gapsJob(deployable))];
}

async function plan(pinned: PinnedDeployable, step: Step, comparing: Comparing): Promise<Results> {
  const { name, deployable, pin } = pinned;
  const written = pin.pin().version ?? '';
  const isVersion = splitVersion(written) !== undefined && !isRange(written);
  if (!pin.move || !(isVersion || isValidRange(written))) {
    return joinResults([
      listed(pinned),
      {
        notChecked: [
          {
            what: `the versions after "${written}"`,
            why: 'it is not a semantic version',
            limit: 'undecidable',
            target: name,
          },
        ],
      },
    ]);
  }
  const { versions, sideAt } = pin.move;
  const floor = floorOf((isVersion && splitVersion(written)?.version.version) || written);
  const all = await versions(floor);
  const current = isVersion ? written : newestIn(all, written);
  const candidates = versionsAfter(current, all, step);
  const newest = candidates.at(-1) ?? current;
  const finish = (planned: UpgradePlan, results: Partial<Results> = {}): Results => {
    const target = { ...describeDeployable(deployable, name, pin), from: current, to: newest, plan: planned };
    return joinResults([withTarget(target, results), floatingNote(target)]);
  };
  if (candidates.length === 0) return finish({ newest, verdict: 'pass', highestPassing: current });

  const old = await (isVersion ? deployable.content.side() : sideAt(current));
  const tried = new Map<number, Promise<Results>>();
  const resultsAt = (index: number): Promise<Results> =>
    once(tried, index, async () => {
      const version = candidates[index] ?? newest;
      const results = await sideAt(version)
        .then((next) => compare({ target: name, deployable, deployed: deployable, old, new: next }, comparing))
        .catch(expectedOnly);
      if (!(results instanceof CheckError)) return results;
      return joinResults([{ notChecked: [{ what: `version ${version}`, why: results.message, target: name }] }]);
    });
  const reportAt = async (index: number): Promise<Report> =>
    buildReport('audit', { ...(await resultsAt(index)), partial: true }, comparing.judgement);
  const obstaclesAt = async (index: number): Promise<Obstacle[]> => obstaclesIn(await reportAt(index), comparing);

  const last = candidates.length - 1;
  const highest = await highestPassing(candidates.length, async (index) =>
    (await obstaclesAt(index)).map(({ id }) => id),
  );
  const [obstacle] = highest < last ? await obstaclesAt(highest + 1) : [];
  const blockedBy = obstacle && {
    version: candidates[highest + 1] ?? newest,
    rule: obstacle.rule,
    message: obstacle.message,
  };
  return finish(
    { newest, verdict: (await reportAt(last)).verdict, highestPassing: candidates[highest], blockedBy },
    await resultsAt(last),
  );
}

/** Worst first. */
function obstaclesIn({ findings, notChecked }: Report, { judgement }: Comparing): Obstacle[] {
  return [
    ...findings
      .filter((finding) => fails(finding, judgement.failOn ?? 'error'))
      .map(({ fingerprint, rule, message }) => ({ id: fingerprint, rule, message })),
    ...notChecked.filter(({ blocking }) => blocking).map(({ why }) => ({ id: why, message: why })),
  ];
}
