// One revision's deployables for one cluster, and the index of what is known of their objects so far.
import { type ClusterIndex, type Owner, indexCluster } from '../../analysis/repo/cluster-index';
import { type Deployable, familyOf, fileOf, targetName } from '../../gitops/deployable';
import { apisDefinedBy, namespaceResolver } from '../../kubernetes/served-apis';
import { type Resource, withBody } from '../../model/resource';
import { PathMissing } from '../../sources/tree';
import { unique } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { once } from '../../util/memoize';
import { chartMentions, hasChart } from './mentions';
import { type Reach, homeOf, isWhole, notOfOtherClusters } from './reach';
import type { Render, Renders } from './renders';

export interface ClusterView extends Pick<Reach, 'leftOut' | 'presumed'> {
  readonly cluster: string;
  /** Those that apply objects to the cluster, or are declared in it. */
  readonly deployables: readonly Deployable[];
}

export function viewOf({ applied, leftOut, presumed }: Reach, cluster: string): ClusterView {
  // Manifests that no object declares and no folder assigns could be applied to any cluster.
  const anywhere = applied.filter((each) => cluster && !each.declaration && !each.cluster);
  return {
    cluster,
    deployables: applied.filter((each) => each.cluster === cluster || homeOf(each) === cluster),
    leftOut: notOfOtherClusters(leftOut, cluster),
    presumed: [...anywhere, ...notOfOtherClusters(presumed, cluster)],
  };
}

/** `carriedOver` are the objects of what cannot be built now, which the cluster keeps. */
export function indexOf(view: ClusterView, renders: Renders, carriedOver: readonly Resource[] = []): ClusterIndex {
  const { cluster, deployables } = view;
  const renderOf = (deployable: Deployable): Render | undefined => {
    const render = renders.of(deployable);
    return render instanceof CheckError ? undefined : render;
  };
  const objectsOf = (deployable: Deployable): readonly Resource[] => {
    const render = renderOf(deployable);
    return render ? [...render.resources, ...render.hooks, ...render.crds] : (deployable.content.objects ?? []);
  };
  const apis = apisDefinedBy(deployables.flatMap(objectsOf));
  const resolvers = new Map<string, (object: Resource) => Resource>();

  const ownerOf = (deployable: Deployable): Owner => {
    const { declaration, parent, namespace, location, engine, dependencies = [], content } = deployable;
    const [render, isChart] = [renderOf(deployable), hasChart(deployable)];
    const objects = objectsOf(deployable);
    // Whoever applies an entry point may give its objects any namespace.
    const placed =
      declaration || isChart
        ? objects.map(once(resolvers, namespace, () => namespaceResolver(apis, namespace)))
        : objects;
    const failure = content.failure ?? renders.of(deployable);
    return {
      target: targetName(deployable),
      identity: familyOf(deployable),
      declaration,
      parent: parent && familyOf(parent),
      location,
      engine,
      dependencies,
      objects: placed,
      untracked: new Set(render ? placed.slice(render.resources.length) : []),
      isComplete: !content.failure && !content.missing?.length && (!isChart || render !== undefined),
      isChart,
      mentions: (word) => chartMentions(deployable, word),
      skippedCrds: render?.skippedCrds,
      missingPath: declaration && failure instanceof PathMissing ? failure.message : undefined,
    };
  };
  const owners = new Map(deployables.map((deployable) => [deployable, ownerOf(deployable)]));
  const among = (some: readonly Deployable[]): Owner[] => some.flatMap((each) => owners.get(each) ?? []);
  const declared = deployables.filter((each) => homeOf(each) === cluster);
  // What a chart renders is left out with the file that declares its release.
  const heldBy = (each: Deployable): readonly Resource[] =>
    renderOf(each)
      ? objectsOf(each).map((object) => ({ ...withBody(object, object.body), origin: { file: fileOf(each) } }))
      : objectsOf(each);
  return indexCluster({
    owners: among(deployables.filter((each) => each.cluster === cluster)),
    declared: among(declared),
    leftOut: unique(view.leftOut.flatMap(heldBy)),
    presumed: [...view.presumed.flatMap(objectsOf), ...carriedOver],
    isWhole: isWhole(declared),
  });
}
