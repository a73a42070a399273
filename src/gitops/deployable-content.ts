// The three kinds of content that a deployable has: a chart to render, objects that are built already, or a failure.
import { createHash } from 'node:crypto';
import { join, relative } from 'node:path';
import { MAY_DECLARE, isGitOpsObject } from '../declarations/kinds';
import type { NotChecked } from '../model/finding';
import type { Side } from '../model/request';
import type { Resource } from '../model/resource';
import type { Sources } from '../sources/cache';
import { exists, isFolder, isInside, listFiles, readBytes, readText, statOf } from '../sources/files';
import { isChartFolder } from '../sources/helm/chart-files';
import { chartDigest, chartNameOf, remoteDependencies } from '../sources/helm/dependencies';
import { type Place, nameIn } from '../sources/tree';
import type { CheckError } from '../util/errors';
import { type Json, asObject } from '../util/json';
import { LIMITS } from '../util/limits';
import { type Artifact, type Folder, chartArtifact } from './artifact';
import type { Bump } from './chart-side';
import type { Action, DeployableContent, MovablePin } from './deployable';
import { joinUnresolved, unresolvedIn } from './unresolved-inputs';

/** The chart that Argo CD's makers publish for declaring Applications in values. */
const APPLICATIONS_CHART = 'argocd-apps';

/** How to get from a source to a side. */
export interface Recipe {
  readonly artifact: Artifact;
  readonly sources: Sources;
  /** Everything besides the artifact that decides what `render` gives. */
  readonly settings: () => Json | Promise<Json>;
  readonly render: (folder: Folder, bump?: Bump, action?: Action) => Promise<Side>;
}

/** The content of a source that is fetched and rendered only when that is asked for. */
export function renderedContent(recipe: Recipe): DeployableContent {
  const { artifact, settings, render } = recipe;
  const { local, versions, branch } = artifact;
  const side = async (action?: Action): Promise<Side> => render(await artifact.open(), undefined, action);
  const sideAt = async (version: string): Promise<Side> => render(await artifact.open(version), undefined, 'upgrade');
  if (!local || !isChartFolder(local.path)) {
    return {
      pins: [{ pin: artifact.pin, move: versions && { versions, sideAt } }],
      inputs: async () => [artifact.address ?? folderDigest(local), await settings()],
      side,
      branch,
      declaresDeployables: asObject(artifact.address).name === APPLICATIONS_CHART,
    };
  }
  const dependencies = dependencyPins(recipe, local);
  return {
    pins: dependencies.length > 0 ? dependencies : [{ pin: () => ({ ...artifact.pin(), ...chartNameOf(local) }) }],
    inputs: async () => [chartDigest(local), await settings()],
    side,
    files: [nameIn(local.tree, join(local.path, 'Chart.yaml'))],
    chart: { name: chartNameOf(local).chart, folder: local },
    mentions: (word) =>
      filesBelow(local).some((file) => /\.(?:ya?ml|tpl)$/.test(file) && readText(file).includes(word)),
    branch,
    declaresDeployables: chartDeclaresDeployables(local),
  };
}

function dependencyPins({ sources, render }: Recipe, folder: Folder): MovablePin[] {
  return remoteDependencies(folder).map(({ key, chart, location }) => ({
    pin: chartArtifact(sources, chart, location).pin,
    dependency: key,
    move: {
      versions: (floor) => sources.versions(chart, floor),
      sideAt: (version) => render(folder, { dependency: key, version }, 'upgrade'),
    },
  }));
}

export function chartDeclaresDeployables(folder: Place): boolean {
  if (remoteDependencies(folder).some(({ chart }) => chart.name === APPLICATIONS_CHART)) return true;
  return filesBelow({ ...folder, path: join(folder.path, 'templates') }).some((file) =>
    MAY_DECLARE.test(readText(file)),
  );
}

/** The content of objects that are built already. A part that failed may hide a change, so then the files' `digest` counts too. */
export function builtContent(
  objects: readonly Resource[],
  files: readonly string[],
  missing: readonly NotChecked[] = [],
  digest: () => Json = () => null,
): DeployableContent {
  return {
    pins: [],
    missing,
    inputs: () => [inputsOf(objects), missing.map(({ what, limit }) => [what, limit ? null : digest()])],
    side: () => Promise.resolve({ kind: 'manifests', resources: objects }),
    objects,
    files,
    unresolved: joinUnresolved(objects.map(unresolvedIn)),
  };
}

/** The objects whose change is a change to this deployable. A HelmRelease or its like counts for the one that it declares. */
function inputsOf(objects: readonly Resource[]): Json {
  return objects.filter((object) => !isGitOpsObject(object)).map(({ body }) => body);
}

/** The content of a deployable that cannot be rendered. `inputs` still tells whether it has changed. */
export function failedContent(failure: CheckError, inputs: () => Json): DeployableContent {
  return { pins: [], inputs: () => ['failed', inputs()], side: () => Promise.reject(failure), failure };
}

function filesBelow({ tree, path }: Place): string[] {
  if (!exists(path) || !isInside(tree.root, path)) return [];
  return isFolder(path) ? listFiles(path, undefined, tree.root) : [path];
}

/** A file's content, or only its size if it is over the limit and so cannot be part of a build. */
function contentOrSize(file: string): Uint8Array | string {
  const { size } = statOf(file);
  return size > LIMITS.fileBytes ? String(size) : readBytes(file);
}

export function folderDigest(folder: Place | undefined): string {
  const hash = createHash('sha256');
  for (const file of folder ? filesBelow(folder) : []) {
    hash.update(`\0${relative(folder?.path ?? '', file)}\0`).update(contentOrSize(file));
  }
  return hash.digest('hex');
}
