import { realpathSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Written } from '../../model/written';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, objectsIn } from '../../util/json';
import { type Location, locate, originBelow } from '../../util/location';
import { type FieldPath, withValueAt } from '../../util/path';
import { parseDocuments, parseMap } from '../../yaml/documents';
import { decodeText } from '../../yaml/text';
import { isFolder, readBytes, readText } from '../files';
import { type Place, existingPathIn, nameIn, pathIn } from '../tree';
import {
  FILE_FIELDS,
  PLUGIN_FIELDS,
  PLUGIN_FILE_FIELDS,
  RESOURCE_FIELDS,
  isInline,
  isRemote,
  kustomizationFile,
  stringsAt,
  withKnownFields,
} from './file';

/** An entry of `helmCharts`. */
export interface ChartEntry extends Written {
  readonly folder: Place;
  readonly kustomization: JsonObject;
  /** The staged file that is to hold the chart's objects. */
  readonly slot: string;
}

export interface StagedFile {
  readonly content: Uint8Array;
  /** Its name in a report. */
  readonly name: string;
}

/**
 * A copy of everything that a build reads, one numbered folder a kustomization, the top one being `0`. Each file lies
 * below the kustomization that names it, so Kustomize can run with its load restrictions on.
 */
export interface Stage {
  readonly kustomizations: Map<string, Written>;
  readonly files: Map<string, StagedFile>;
  readonly charts: ChartEntry[];
  readonly references?: LocalReference[];
}

/** A file or folder that a kustomization names. */
export interface LocalReference {
  readonly place: Place;
  /** The kustomization's folder. */
  readonly from: string;
  readonly location: () => Location | undefined;
}

export interface StageOptions {
  /** Changes the top kustomization, or supplies one where the folder has none. */
  readonly edit?: (kustomization: Written | undefined) => Written;
  /** Brings a remote resource here. One for which it gives nothing is left out. */
  readonly fetch?: (address: string, location?: Location) => Promise<Place | undefined>;
}

interface Visit extends StageOptions {
  readonly stage: Stage;
  readonly folder: Place;
  readonly id: string;
  /** The real paths of the kustomizations that lead here. */
  readonly parents: readonly string[];
}

const MAX_KUSTOMIZATIONS = 20_000;

export async function stageKustomization(folder: Place, options: StageOptions = {}): Promise<Stage> {
  const stage: Stage = { kustomizations: new Map(), files: new Map(), charts: [], references: [] };
  await stageFolder({ ...options, stage, folder, id: '0', parents: [] });
  return stage;
}

function readKustomization({ tree, path }: Place): Written | undefined {
  const file = kustomizationFile(path);
  if (!file) return undefined;
  return withKnownFields(parseMap(readText(pathIn(tree, path, basename(file))), nameIn(tree, file)));
}

async function stageFolder(visit: Visit): Promise<void> {
  const { stage, folder, id } = visit;
  const found = readKustomization(folder);
  const written = visit.edit?.(found) ?? found;
  const location = { file: nameIn(folder.tree, folder.path) };
  if (!written) throw new CheckError('the folder has no kustomization.yaml', location);
  if (visit.parents.includes(realpathSync(folder.path))) throw new CheckError('it includes itself', location);
  if (stage.kustomizations.size >= MAX_KUSTOMIZATIONS) {
    throw new CheckError(`the build includes more than the limit of ${MAX_KUSTOMIZATIONS} kustomizations`, location);
  }
  stage.kustomizations.set(id, written);

  const { helmCharts, ...value } = { ...stageFiles(visit, written, FILE_FIELDS), helmGlobals: undefined } as JsonObject;
  for (const field of [...RESOURCE_FIELDS, ...PLUGIN_FIELDS]) {
    if (Array.isArray(value[field])) value[field] = await stageEntries(visit, written, field);
  }
  const charts = objectsIn(helmCharts).map((chart, index) => ({
    value: chart,
    origin: originBelow(written.origin, ['helmCharts', index]),
    folder,
    kustomization: written.value,
    slot: `${id}/.chart-${index}.yaml`,
  }));
  if (charts.length > 0) value.resources = [value.resources ?? [], charts.map(({ slot }) => basename(slot))].flat();
  stage.charts.push(...charts);
  stage.kustomizations.set(id, { ...written, value });
}

async function stageEntries(visit: Visit, { value, origin }: Written, field: string): Promise<Json[]> {
  const entries: Json[] = [];
  const isPlugin = PLUGIN_FIELDS.includes(field);
  for (const [path, entry] of stringsAt(value, `${field}.*`)) {
    if (isPlugin && isInline(entry)) {
      stagePluginFiles(visit, entry, origin.file);
      entries.push(entry);
      continue;
    }
    const place = await placeOf(visit, entry, () => locate(origin, path));
    if (!place) continue;
    if (isFolder(place.path)) entries.push(await stageChild(visit, place));
    else entries.push(stageFile(visit, place));
    if (isPlugin && !isFolder(place.path))
      stagePluginFiles(visit, readText(place.path), nameIn(place.tree, place.path));
  }
  return entries;
}

async function placeOf(visit: Visit, entry: string, where: () => Location | undefined): Promise<Place | undefined> {
  if (!isRemote(entry)) return localPlace(visit, entry, where);
  if (!visit.fetch) throw new CheckError('a remote resource cannot be fetched here', where());
  return visit.fetch(entry, where());
}

function localPlace({ stage, folder: { tree, path } }: Visit, entry: string, where: () => Location | undefined): Place {
  try {
    const place = { tree, path: existingPathIn(tree, path, entry) };
    stage.references?.push({ place, from: path, location: where });
    return place;
  } catch (error) {
    // Finding a line is slow, so it waits for a failure.
    throw error instanceof CheckError ? error.reworded(error.message, where()) : error;
  }
}

async function stageChild({ stage, fetch, folder, parents }: Visit, child: Place): Promise<string> {
  const id = String(stage.kustomizations.size);
  await stageFolder({ stage, fetch, id, folder: child, parents: [...parents, realpathSync(folder.path)] });
  return `../${id}`;
}

/** Copies a file below the kustomization, under the same last name, and gives its path from there. */
function stageFile({ stage, folder, id }: Visit, { tree, path }: Place): string {
  const within = relative(folder.path, path);
  const isPlain = /^\w[\w ./+-]*$/.test(within);
  const staged = isPlain ? within : join(`.file-${stage.files.size}`, basename(path));
  stage.files.set(`${id}/${staged}`, { content: readBytes(path), name: nameIn(tree, path) });
  return staged;
}

/** Stages the files that `patterns` name, and gives the value with their new paths. */
function stageFiles(visit: Visit, { value, origin }: Written, patterns: readonly string[]): JsonObject {
  let staged = value;
  for (const [path, entry] of patterns.flatMap((pattern) => [...stringsAt(value, pattern)])) {
    if (isInline(entry)) continue;
    const key = keyPrefix(path, entry);
    const place = localPlace(visit, entry.slice(key.length), () => locate(origin, path));
    staged = withValueAt(staged, path, key + stageFile(visit, place));
  }
  return staged;
}

/** A generator's file may be given as `key=path`. */
function keyPrefix(path: FieldPath, entry: string): string {
  return path.at(-2) === 'files' ? entry.slice(0, entry.indexOf('=') + 1) : '';
}

function stagePluginFiles(visit: Visit, text: string, file: string): void {
  for (const { value, origin } of parseDocuments(text, file)) {
    const configuration = asObject(value);
    if (configuration.apiVersion !== 'builtin') {
      throw new CheckError('Kustomize plugins are programs, and are not run', locate(origin));
    }
    stageFiles(visit, { value: configuration, origin }, PLUGIN_FILE_FIELDS);
  }
}

export function stagedText(stage: Stage, path: string): string {
  return decodeText(stage.files.get(path)?.content ?? new Uint8Array());
}
