// Which of a revision's deployables a controller applies, and what may have become of the others' objects.
import { basename, dirname, join } from 'node:path';
import { readApplication } from '../../declarations/argocd/application';
import { addressOf } from '../../declarations/argocd/source';
import { readKustomization } from '../../declarations/flux/kustomization';
import { APPLICATION, APPLICATION_SET, FLUX_INSTANCE, FLUX_KUSTOMIZATION } from '../../declarations/kinds';
import { clusterNamedBy } from '../../gitops/clusters';
import { type Deployable, fileOf, isEntryObject, lineageOf } from '../../gitops/deployable';
import { BOOTSTRAP_SOURCE } from '../../gitops/flux/source';
import { type Resource, groupKindOf } from '../../model/resource';
import { groupBy } from '../../util/collections';
import { hasChart } from './mentions';

export interface Reach {
  readonly applied: readonly Deployable[];
  /** Those that nothing includes. */
  readonly leftOut: readonly Deployable[];
  /** Those that a script, or something that cannot be built here, may well apply. */
  readonly presumed: readonly Deployable[];
}

const APPLIED_BY_HAND = /(?:^|\/)\.?(?:bootstrap|terraform|tofu|ansible|talos)[^/]*\//;

export function reachOf(deployables: readonly Deployable[]): Reach {
  const isUnlisted = strayFinder(deployables);
  const isStray = (each: Deployable): boolean => isUnlisted(each) || isUnplacedChart(each);
  const idOf = ({ cluster, identity }: Deployable): string => `${cluster} ${identity}`;
  const reached = deployables.filter((each) => !each.unreached && !isStray(each));
  // A bootstrap script applies a copy of what the controller then takes over.
  const managed = new Set(reached.filter((each) => !isEntryObject(each)).map(idOf));
  const unbuilt = reached.flatMap(unbuiltFolders);
  const mayBeApplied = (each: Deployable): boolean => {
    const file = `${fileOf(rootOf(each))}/`;
    return (
      isUnplacedChart(each) ||
      APPLIED_BY_HAND.test(file) ||
      unbuilt.some((folder) => folder === './' || `/${file}`.includes(`/${folder}`))
    );
  };
  const others = deployables.filter((each) => each.unreached || isStray(each));
  return {
    applied: reached.filter((each) => !isEntryObject(each) || !managed.has(idOf(each))),
    leftOut: others.filter((each) => !mayBeApplied(each)),
    presumed: others.filter(mayBeApplied),
  };
}

/** Nothing says where such a chart is installed, so two of them need not share a cluster. */
export function isUnplacedChart(deployable: Deployable): boolean {
  const { declaration, cluster, dependencies, content } = deployable;
  return !declaration && !cluster && !dependencies && !content.declaresDeployables && hasChart(deployable);
}

function rootOf(deployable: Deployable): Deployable {
  return deployable.parent ? rootOf(deployable.parent) : deployable;
}

/** Discovery takes any file that declares a Kustomization for an entry point, even one that its folder's list leaves out. */
function strayFinder(deployables: readonly Deployable[]): (deployable: Deployable) => boolean {
  const lists = deployables
    .filter(({ declaration, unreached }) => declaration && !unreached)
    .flatMap((each) => (each.content.files ?? []).map((file) => ({ file, root: rootOf(each).identity })))
    .filter(({ file }) => /^kustomization\.ya?ml$/.test(basename(file)));
  const byFolder = groupBy(lists, ({ file }) => dirname(file));
  return (deployable) => {
    const { identity } = rootOf(deployable);
    for (let folder = identity; folder !== dirname(folder); folder = dirname(folder)) {
      const readers = byFolder.get(folder);
      if (readers) return readers.every(({ root }) => root !== identity);
    }
    return false;
  };
}

/** The folders that a deployable would apply, had it been built. Each ends in a slash. */
function unbuiltFolders({ declaration, content: { failure, missing = [] } }: Deployable): string[] {
  const kind = declaration && groupKindOf(declaration);
  if (kind === APPLICATION_SET) return missing.length > 0 ? ['./'] : [];
  if (!declaration || !failure) return [];
  const paths =
    kind === FLUX_KUSTOMIZATION
      ? [readKustomization(declaration).path]
      : kind === APPLICATION
        ? readApplication(declaration).sources.map((source) => addressOf(source).path)
        : [];
  return paths.map((path) => join('.', path, '/')).filter((folder) => folder !== './');
}

/** The cluster in which a deployable's controller runs. */
export function homeOf({ parent, cluster }: Deployable): string {
  return parent?.cluster ?? cluster;
}

/** Those of `others` that lie in no other cluster's folder. */
export function notOfOtherClusters(others: readonly Deployable[], cluster: string): Deployable[] {
  return others.filter((each) => ['', ...cluster.split('/')].includes(clusterNamedBy(fileOf(rootOf(each)))));
}

/** Whether Flux is bootstrapped from this repo. A tenant's repo names objects that the platform's defines. */
export function isWhole(declared: readonly Deployable[]): boolean {
  const isInstance = (object: Resource): boolean => groupKindOf(object) === FLUX_INSTANCE;
  const isBootstrap = (each: Deployable): boolean =>
    [BOOTSTRAP_SOURCE, 'flux-instance'].includes(each.declaration?.name ?? '') ||
    each.content.objects?.some(isInstance) === true ||
    (each.declaration !== undefined && lineageOf(each).some((step) => clusterNamedBy(fileOf(step))));
  const hidesSome = ({ declaration, content }: Deployable): boolean =>
    declaration?.kind === 'Kustomization' && (content.failure !== undefined || Boolean(content.missing?.length));
  return declared.some(isBootstrap) && !declared.some(hidesSome);
}
