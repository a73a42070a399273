import { dirname, relative, resolve } from 'node:path';
import { builtInApis, isBuiltInGroup } from '../kubernetes/discovery';
import { NEWEST_MINOR } from '../kubernetes/version';
import { type Resource, groupOf } from '../model/resource';
import { displayName, isFolder, readText, realPathOf, repositoryOf } from '../sources/files';
import { isChartFolder } from '../sources/helm/chart-files';
import { type BuildOptions, buildKustomization, buildStage, stageAt } from '../sources/kustomize';
import { isKustomizationFile } from '../sources/kustomize/file';
import { filesBelow, manifestsAmongOthers, readManifests } from '../sources/manifests';
import { unique } from '../util/collections';
import { CheckError } from '../util/errors';
import { locate } from '../util/location';
import { didYouMean } from '../util/suggest';

/** A Flux Kustomization may be saved as kustomization.yaml too, and a Component builds only as part of another. */
const NOT_BUILT_ALONE = /^(?:apiVersion: *["']?kustomize\.toolkit|kind: *["']?Component\b)/m;

/** What `--objects` names, as the user would apply it. A path that gives nothing is a mistake, and must not pass for "all is well". */
export async function readUserObjects(paths: readonly string[]): Promise<Resource[]> {
  const objects: Resource[] = [];
  for (const path of unique(paths)) {
    const file = displayName(path);
    if (isChartFolder(path))
      throw new CheckError('--objects takes manifests, and this is a chart; give what it renders', { file });
    const found = await objectsAt(path);
    if (found.length === 0) throw new CheckError('it holds no manifests, so --objects would check nothing', { file });
    found.forEach(assertKnownKind);
    objects.push(...found);
  }
  return objects;
}

async function objectsAt(path: string): Promise<Resource[]> {
  if (!isFolder(path)) return isBuilt(path) ? buildKustomization(dirname(path), boundaryOf(path)) : readManifests(path);
  const files = filesBelow(path);
  const stages = await Promise.all(
    files
      .filter(isBuilt)
      .map(async (file) => ({ folder: dirname(file), stage: await stageAt(dirname(file), boundaryOf(file)) })),
  );
  // A base counts through the overlays that name it, and a patch through its kustomization.
  const named = new Set(
    stages.flatMap(({ stage }) => stage.references ?? []).map(({ place }) => realPathOf(place.path)),
  );
  const isUnnamed = (each: string): boolean => !named.has(realPathOf(resolve(each)));
  const built = await Promise.all(
    stages.filter(({ folder }) => isUnnamed(folder)).map(({ stage }) => buildStage(stage)),
  );
  return [...built.flat(), ...files.filter((file) => isUnnamed(file) && !isBuilt(file)).flatMap(manifestsAmongOthers)];
}

function isBuilt(file: string): boolean {
  return isKustomizationFile(file) && !NOT_BUILT_ALONE.test(readText(file));
}

/** Inside a git checkout, a kustomization may not read from outside it. */
function boundaryOf(file: string): BuildOptions {
  const checkout = repositoryOf(dirname(file));
  return { boundary: checkout && (relative('', checkout) || '.') };
}

/** No rule would see a built-in kind that is misspelt. The CRD rules do the same for a release's own kinds. */
function assertKnownKind(object: Resource): void {
  const group = groupOf(object.apiVersion);
  if (!isBuiltInGroup(group)) return;
  const apis = [...builtInApis('1.21.0'), ...builtInApis(`1.${NEWEST_MINOR}`)];
  const kinds = apis.filter((api) => groupOf(api.apiVersion) === group).map(({ kind }) => kind);
  if (kinds.includes(object.kind)) return;
  const elsewhere = apis.findLast(({ kind }) => kind === object.kind);
  const hint = elsewhere && group === '' ? `; it is in ${elsewhere.apiVersion}` : didYouMean(object.kind, kinds);
  if (hint)
    throw new CheckError(`${object.apiVersion} has no kind ${object.kind}${hint}`, locate(object.origin, ['kind']));
}
