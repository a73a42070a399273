// The jobs that judge the repo as a whole, one for each cluster, so that shards add up.
import type { ClusterChange, ClusterIndex } from '../../analysis/repo/cluster-index';
import { type Deployable, targetName } from '../../gitops/deployable';
import type { Finding } from '../../model/finding';
import { secretsOf } from '../../model/known-secrets';
import type { Results } from '../../model/report';
import type { Waiver } from '../../model/waiver';
import { clusterRules } from '../../rules/repo';
import { gitOpsFieldInvalid } from '../../rules/repo/schema';
import { ingressRouteTakenInRepo } from '../../rules/rollout/traffic/ingress-clash-in-repo';
import type { Rule } from '../../rules/rule';
import { runRules } from '../../rules/run';
import { groupBy, unique } from '../../util/collections';
import { CheckError, attempt } from '../../util/errors';
import { waiversOn, waiversOnPin } from '../../verdict/waiver-annotations';
import { markAdded } from '../../verdict/waivers';
import { ClusterManifests } from '../cluster-manifests';
import type { Comparing } from '../compare';
import type { AuditOptions, Job } from '../job';
import type { Pair } from '../pairs';
import { type ClusterView, indexOf, viewOf } from './cluster-view';
import { gatherChange, gatherCluster } from './gather';
import { reachOf } from './reach';
import { Renders } from './renders';

/** With `--base`: what the change brings about. */
export function clusterChangeJobs(
  before: readonly Deployable[],
  after: readonly Deployable[],
  pairs: readonly Pair[],
  options: Comparing,
): Job[] {
  const [base, renders] = [reachOf(before), new Renders(options)];
  const had = new Set(base.applied.map(({ cluster }) => cluster));
  // A cluster's folder may have been renamed.
  const formerName = (cluster: string): string =>
    had.has(cluster)
      ? cluster
      : (pairs.find(({ old, new: next }) => old && !old.unreached && next?.cluster === cluster)?.old?.cluster ??
        cluster);
  return jobsFor(after, clusterRules, (view) =>
    gatherChange(viewOf(base, formerName(view.cluster)), view, pairs, renders),
  );
}

/** With no mode: all that is wrong. `--to` renders only its pins, so there the declarations are just held against their CRDs. */
export function clusterJobs(deployables: readonly Deployable[], options: AuditOptions): Job[] {
  const renders = new Renders({ ...options, manifests: new ClusterManifests(deployables) });
  return options.to
    ? jobsFor(deployables, [gitOpsFieldInvalid], (view) =>
        Promise.resolve({ now: indexOf(view, renders), deleted: new Set() }),
      )
    : jobsFor(deployables, [...clusterRules, ingressRouteTakenInRepo], (view) => gatherCluster(view, renders));
}

function jobsFor(
  deployables: readonly Deployable[],
  rules: readonly Rule<ClusterChange>[],
  gather: (view: ClusterView) => Promise<ClusterChange>,
): Job[] {
  const reach = reachOf(deployables);
  return unique(reach.applied.map(({ cluster }) => cluster)).map((cluster) => {
    const [name, view] = [cluster ? `${cluster}/cluster` : 'cluster', viewOf(reach, cluster)];
    const run = async (): Promise<Partial<Results>> => {
      const change = await gather(view);
      const { findings, notChecked } = runRules(rules, change, name);
      const fromSecrets = unique(view.deployables.flatMap(({ content }) => content.unresolved?.secrets ?? []));
      const secrets = unique(findings.map(({ target }) => target)).map((target) => secretsOf({ fromSecrets }, target));
      return { findings, notChecked, secrets, waivers: waiversFor(findings, change) };
    };
    return { name, run, covers: view.deployables.map(targetName) };
  });
}

function waiversFor(findings: readonly Finding[], { now, before }: ClusterChange): Waiver[] {
  const waivers = waiversIn(now, findings);
  // The change may be the one that mends an annotation.
  const atBase = before && attempt(() => waiversIn(before, findings));
  return atBase ? markAdded(waivers, atBase instanceof CheckError ? [] : atBase) : waivers;
}

/** Those on the objects that the findings are about, and on their targets' declarations. */
function waiversIn(index: ClusterIndex, findings: readonly Finding[]): Waiver[] {
  return [...groupBy(findings, ({ target }) => target)].flatMap(([target, own]) => {
    const { declaration } = [...index.declared, ...index.owners].find((owner) => owner.target === target) ?? {};
    const objects = unique(
      own.flatMap(({ resource }) => (resource ? index.find(resource) : [])).map(({ object }) => object),
    );
    return [...(declaration ? waiversOnPin(declaration, target) : []), ...waiversOn(objects, target, [])];
  });
}
