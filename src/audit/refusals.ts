import { type Deployable, targetName } from '../gitops/deployable';
import type { Refusal } from '../model/refusal';
import { keyOf } from '../model/resource';
import { refusalRules } from '../rules/gitops/refusals';
import { runRules } from '../rules/run';
import { waiversOnPin } from '../verdict/waiver-annotations';
import { type Job, instantJob } from './job';

/**
 * The jobs that report what the controllers refuse to build. They need no render, so they cover deployables that only
 * declare others too. Given the `base` revision's deployables, only what the change brings about is reported.
 */
export function refusalJobs(deployables: readonly Deployable[], base?: readonly Deployable[]): Job[] {
  const earlier = (base ?? [])
    .filter(({ unreached }) => !unreached)
    .flatMap(({ cluster, content }) => (content.refusals ?? []).map((refusal) => ({ cluster, refusal })));
  const known = new Set(earlier.map(({ cluster, refusal }) => identityOf(cluster, refusal)));
  // What the base revision relies on as well is evidently allowed, by a setting that the repo does not show.
  const lifted = new Set(earlier.flatMap(({ refusal }) => refusal.liftedBy ?? []));

  return deployables.flatMap((deployable) => {
    const { cluster, content, declaration, unreached } = deployable;
    const refusals = (content.refusals ?? [])
      .filter((refusal) => !known.has(identityOf(cluster, refusal)) && !lifted.has(refusal.liftedBy ?? ''))
      .map((refusal) =>
        refusal.liftedBy && !base
          ? { ...refusal, doubt: `The repo does not show ${refusal.liftedBy}, which would allow it.` }
          : refusal,
      );
    if (refusals.length === 0 || unreached) return [];
    const target = targetName(deployable);
    return instantJob(target, () => ({
      ...runRules(refusalRules, { refusals, areNew: base !== undefined }, target),
      waivers: declaration && waiversOnPin(declaration, target),
    }));
  });
}

function identityOf(cluster: string, { rule, resource, path, isTolerated = false }: Refusal): string {
  return JSON.stringify([cluster, rule, keyOf(resource), path, isTolerated]);
}
