import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { NotChecked } from '../model/finding';
import type { Side } from '../model/request';
import type { Resource } from '../model/resource';
import type { Sources } from '../sources/cache';
import { isFolder, isInside, listFiles, readBytes, readText } from '../sources/files';
import { isChartFolder } from '../sources/helm/chart-files';
import { MissingProgram } from '../sources/process';
import { type Place, nameIn } from '../sources/tree';
import { CheckError, expectedOnly } from '../util/errors';
import { type Json, asObject } from '../util/json';
import { type Bump, chartDigest, chartNameOf, remoteDependencies } from './chart';
import { type Content, type Folder, chartContent } from './content';
import type { MovablePin, Payload } from './deployable';
import { MAY_DECLARE, isInstruction } from './kinds';
import { doubtsOf, joinDoubts } from './unresolved-inputs';

/** The chart that Argo CD's makers publish for declaring Applications in values. */
const APPLICATIONS_CHART = 'argocd-apps';

export interface Recipe {
  readonly content: Content;
  readonly sources: Sources;
  /** Everything besides the content that decides what `render` gives. */
  readonly settings: () => Json | Promise<Json>;
  readonly render: (folder: Folder, bump?: Bump) => Promise<Side>;
}

/** A payload that is fetched and rendered only when it is asked for. */
export function renderedPayload(recipe: Recipe): Payload {
  const { content, settings, render } = recipe;
  const { local, versions, branch } = content;
  const side = async (version?: string): Promise<Side> => render(await content.open(version));
  if (!local || !isChartFolder(local.path)) {
    return {
      pins: [{ pin: content.pin, move: versions && { versions, sideAt: side } }],
      inputs: async () => [content.address ?? folderDigest(local), await settings()],
      side,
      branch,
      declaresUnits: asObject(content.address).name === APPLICATIONS_CHART,
    };
  }
  const dependencies = dependencyPins(recipe, local);
  return {
    pins: dependencies.length > 0 ? dependencies : [{ pin: () => ({ ...content.pin(), ...chartNameOf(local) }) }],
    inputs: async () => [chartDigest(local), await settings()],
    side,
    files: [nameIn(local.tree, join(local.path, 'Chart.yaml'))],
    chart: { name: chartNameOf(local).chart, folder: local },
    mentions: (word) =>
      filesBelow(local).some((file) => /\.(?:ya?ml|tpl)$/.test(file) && readText(file).includes(word)),
    branch,
    declaresUnits: chartDeclaresUnits(local),
  };
}

function dependencyPins({ sources, render }: Recipe, folder: Folder): MovablePin[] {
  return remoteDependencies(folder).map(({ key, chart, location }) => ({
    pin: chartContent(sources, chart, location).pin,
    dependency: key,
    move: {
      versions: (floor) => sources.versions(chart, floor),
      sideAt: (version) => render(folder, { dependency: key, version }),
    },
  }));
}

export function chartDeclaresUnits(folder: Place): boolean {
  if (remoteDependencies(folder).some(({ chart }) => chart.name === APPLICATIONS_CHART)) return true;
  return filesBelow({ ...folder, path: join(folder.path, 'templates') }).some((file) =>
    MAY_DECLARE.test(readText(file)),
  );
}

/** Objects that are built already. */
export function builtPayload(
  objects: readonly Resource[],
  files: readonly string[],
  missing: readonly NotChecked[] = [],
): Payload {
  return {
    pins: [],
    missing,
    inputs: () => [inputsOf(objects), missing.map(({ what }) => what)],
    side: () => Promise.resolve({ kind: 'manifests', resources: objects }),
    objects,
    files,
    doubts: joinDoubts(objects.map(doubtsOf)),
  };
}

/** A change to an instruction is a change to the unit that it declares. */
function inputsOf(objects: readonly Resource[]): Json {
  return objects.filter((object) => !isInstruction(object)).map(({ body }) => body);
}

/** For `.catch`: the reason for a failure that concerns one unit alone. */
export function reasonFor(error: unknown): string {
  if (error instanceof MissingProgram) throw error;
  return expectedOnly(error).message;
}

/** `inputs` tells whether a unit that cannot be rendered has changed. */
export function failedPayload(failure: string, inputs: () => Json): Payload {
  return { pins: [], inputs: () => ['failed', inputs()], side: () => Promise.reject(new CheckError(failure)), failure };
}

function filesBelow({ tree, path }: Place): string[] {
  if (!existsSync(path) || !isInside(tree.root, path)) return [];
  return isFolder(path) ? listFiles(path, undefined, tree.root) : [path];
}

export function folderDigest(folder: Place | undefined): string {
  const hash = createHash('sha256');
  for (const file of folder ? filesBelow(folder) : []) {
    hash.update(`\0${relative(folder?.path ?? '', file)}\0`).update(readBytes(file));
  }
  return hash.digest('hex');
}
