// Finds a repo's deployables: it picks the entry points, and follows each as its controller would.
import { dirname, join } from 'node:path';
import { readApplication } from '../declarations/argocd/application';
import { textOf } from '../declarations/fields';
import { readHelmRelease } from '../declarations/flux/helm-release';
import { readKustomization } from '../declarations/flux/kustomization';
import { APPLICATION, FLUX_KUSTOMIZATION, HELM_RELEASE, declaresDeployable } from '../declarations/kinds';
import { type Engine, engineOf } from '../model/engine';
import { type Resource, groupKindOf } from '../model/resource';
import { mapParallel } from '../sources/parallel';
import { nameIn } from '../sources/tree';
import { compareText, groupBy } from '../util/collections';
import { inCluster } from './clusters';
import { type Deployable, fileOf, lineageOf, targetName } from './deployable';
import { chartDeployables, kustomizationDeployables, looseDeployables } from './entry-points';
import { helmfileDeployables } from './helmfile/deployables';
import type { Repo } from './repo';
import { type Entry, type Survey, survey, writtenObjects } from './survey';
import { Walk } from './walk';

const MAY_LEAD_ON = /kustomize\.toolkit\.fluxcd\.io\/v|fluxcd\.controlplane\.io\/v|argoproj\.io\/v/;

/** Every deployable of a repo, sorted by its name, which is unique. */
export async function discover(repo: Repo, isExcluded: (name: string) => boolean = () => false): Promise<Deployable[]> {
  const found = survey(repo, isExcluded);
  const helmfiles = await helmfileDeployables(repo, found);
  const apart = new Set<string>();
  for (;;) {
    const { deployables, rivals } = await walkRepo(repo, found, apart);
    const learnt = [...rivals].filter((name) => !apart.has(name));
    if (learnt.length === 0)
      return withUniqueNames(
        withoutRepeatedEntries([...deployables, ...helmfiles]).filter((deployable) => !isExcluded(fileOf(deployable))),
      );
    for (const name of learnt) apart.add(name);
  }
}

/** Follows the likeliest entry points first, then whatever they have not reached. Those `apart` are clusters of their own. */
async function walkRepo(repo: Repo, found: Survey, apart: ReadonlySet<string>): Promise<Walk> {
  const walk = new Walk(repo, found);
  const start = starter(repo, found, walk, apart);
  const leading = new Map(
    found.entries.map((entry) => [entry, leadingObjects(entry)] as const).filter(([, objects]) => objects.length > 0),
  );
  const isPointedAt = pointedAt(repo, leading);
  const tops = [...leading].filter(([entry]) => !isPointedAt(entry));
  const charts = (): Deployable[] =>
    found.charts
      .filter((path) => !walk.reached.has(nameIn(repo.tree, join(path, 'Chart.yaml'))))
      .flatMap((path) => chartDeployables(repo, path))
      .map((deployable) => inCluster(deployable, apart, false));

  // Where a generator points is not known until it has run, so lone Applications wait for it.
  await start(
    tops.filter(([, objects]) => objects.some((object) => groupKindOf(object) !== APPLICATION)).map(([entry]) => entry),
  );
  await start(tops.map(([entry]) => entry));
  await walk.follow(charts().filter(({ content }) => content.declaresDeployables));
  for (const entry of [...leading.keys()].sort((a, b) => a.folder.length - b.folder.length)) await start([entry]);

  const unreached = walk.deployables.length > 0;
  await start(found.entries, unreached);
  // What is left belongs to a kustomization that does not build, or is a component that nothing uses.
  const left = found.files.filter((file) => file.mayDeclare && writtenObjects([file]).some(isWhole));
  await start(
    [...groupBy(left, ({ path }) => dirname(path))].map(([folder, files]) => ({ folder, files })),
    unreached,
  );
  await walk.follow(charts());
  return walk;
}

/** The objects of an entry that point at more of the repo. */
function leadingObjects({ files }: Entry): Resource[] {
  const objects = writtenObjects(files.filter(({ mayDeclare, text }) => mayDeclare && MAY_LEAD_ON.test(text)));
  return objects.filter((object) => declaresDeployable(object) && groupKindOf(object) !== HELM_RELEASE);
}

/** A HelmRelease that names its source, as a patch of one need not. */
function isWhole(object: Resource): boolean {
  if (groupKindOf(object) !== HELM_RELEASE) return false;
  const { chart, chartRef } = readHelmRelease(object);
  return chartRef !== undefined || Boolean(chart?.sourceRef.name);
}

/** Tells whether an object of another entry names a path that holds this one. */
function pointedAt({ tree, scope }: Repo, leading: ReadonlyMap<Entry, Resource[]>): (entry: Entry) => boolean {
  const pointers = [...leading].flatMap(([entry, objects]) =>
    objects
      .flatMap((object) =>
        groupKindOf(object) === FLUX_KUSTOMIZATION
          ? [readKustomization(object).path]
          : readApplication(object).sources.map(({ value }) => value.path),
      )
      .flatMap((path) => textOf(path) ?? [])
      .flatMap((path) =>
        [tree.root, scope].map((root) => ({ entry, folder: join(root, path, '.').replace(/\/$/, '') })),
      ),
  );
  const byFolder = groupBy(pointers, ({ folder }) => folder);
  return (entry) => {
    for (let folder = entry.folder; folder.startsWith(tree.root); folder = dirname(folder)) {
      if (byFolder.get(folder)?.some((pointer) => pointer.entry !== entry)) return true;
      if (folder === tree.root) break;
    }
    return false;
  };
}

/** Gives a function that follows what is not yet reached of some entries. */
function starter(
  repo: Repo,
  { files }: Survey,
  walk: Walk,
  apart: ReadonlySet<string>,
): (entries: readonly Entry[], unreached?: boolean) => Promise<void> {
  const isFlux = files.some(({ text }) => text.includes('.toolkit.fluxcd.io/'));
  const engine: Engine = engineOf(isFlux ? 'flux' : 'argocd', { helmRelease: false, crds: 'update', prune: false });
  const deployablesOf = async (entry: Entry): Promise<Deployable[]> => {
    if (entry.kustomization)
      return walk.reached.has(nameIn(repo.tree, entry.kustomization))
        ? []
        : kustomizationDeployables(repo, entry, engine);
    const left = entry.files.filter(({ name }) => !walk.reached.has(name));
    const groups = groupBy(left, ({ name }) => (apart.has(name) ? name : nameIn(repo.tree, entry.folder)));
    return [...groups].flatMap(([name, group]) => looseDeployables(name, group, engine));
  };
  return async (entries, unreached = false) =>
    walk.follow(
      (await mapParallel(entries, deployablesOf)).flat().map((deployable) => inCluster(deployable, apart, unreached)),
    );
}

/** Leaves out an entry point that applies itself, as most do. The deployable that applies it covers it. */
function withoutRepeatedEntries(deployables: readonly Deployable[]): Deployable[] {
  const applied = new Set(
    deployables.flatMap(({ declaration, content }) => (declaration ? (content.files ?? []) : [])),
  );
  return deployables.filter(
    ({ declaration, content: { files = [] } }) => declaration || !files.every((file) => applied.has(file)),
  );
}

/** Numbers the deployables that share a name. The one that a controller manages keeps the plain name. */
function withUniqueNames(deployables: readonly Deployable[]): Deployable[] {
  const order = (a: Deployable, b: Deployable): number =>
    lineageOf(b).length - lineageOf(a).length || compareText(a.identity + fileOf(a), b.identity + fileOf(b));
  const named = [...groupBy(deployables, targetName).values()].flatMap((group) =>
    group
      .toSorted(order)
      .map((deployable, index) =>
        index === 0 ? deployable : { ...deployable, name: `${deployable.name}#${index + 1}` },
      ),
  );
  return named.sort((a, b) => compareText(targetName(a), targetName(b)));
}
