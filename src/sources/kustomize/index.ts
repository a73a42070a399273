import { parse, relative, resolve } from 'node:path';
import type { Resource } from '../../model/resource';
import { CheckError } from '../../util/errors';
import { locate } from '../../util/location';
import { parseManifests } from '../../yaml/manifests';
import { withOrigins } from './origins';
import { buildPlain } from './plain';
import { runKustomize } from './run';
import { type Stage, type StageOptions, stageKustomization } from './stage';

export { isKustomization } from './file';

export interface BuildOptions extends StageOptions {
  /** Nothing outside this folder is read. */
  readonly boundary?: string;
}

/** Builds a kustomization with the user's `kustomize` or `kubectl`. No plugin or other program runs. */
export async function buildKustomization(folder: string, options: BuildOptions = {}): Promise<Resource[]> {
  return buildStage(await stageAt(folder, options));
}

/** Stages the kustomization in a folder that the user names. */
export function stageAt(folder: string, options: BuildOptions = {}): Promise<Stage> {
  const path = resolve(folder);
  const root = resolve(options.boundary ?? parse(path).root);
  const tree = { root, label: options.boundary ?? (path === folder ? root : relative('', root)) };
  return stageKustomization({ tree, path }, options);
}

export async function buildStage(stage: Stage): Promise<Resource[]> {
  const unrendered = stage.charts.find(({ slot }) => !stage.files.has(slot));
  if (unrendered) throw new CheckError('helmCharts are rendered only by `audit`', locate(unrendered.origin));
  return buildPlain(stage) ?? withOrigins(stage, parseManifests(await runKustomize(stage), "Kustomize's output"));
}
