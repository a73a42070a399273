import { type Chart, chartTree, subchartUsesOf } from '../model/chart';
import type { Resource } from '../model/resource';
import { mergeValues } from '../model/values';
import { type JsonObject, asObject, asString, own, stringsIn } from '../util/json';
import { valueAt } from '../util/path';
import { defaultsOf } from './chart-values';
import { parseRenderedFile } from './rendered';
import { decodeText } from './text';

const CRD_FILE = /^crds\/.*\.(?:ya?ml|json)$/i;

interface CrdFile {
  readonly path: string;
  readonly bytes: Uint8Array;
}

/**
 * The objects in `crds/` of a chart and of the subcharts that these values enable. They are read here because Helm
 * is slow to print them, and a post-renderer drops the comments that would tell them from templates.
 */
export function crdsFolderOf(chart: Chart, values: JsonObject): Resource[] {
  return crdFilesOf(chart, values).flatMap(({ path, bytes }) => parseRenderedFile(decodeText(bytes), path));
}

/** The files that hold those objects, by their paths in the top chart. */
export function crdFilesOf(chart: Chart, given: JsonObject, folder = '', inheritedTags?: JsonObject): CrdFile[] {
  const files = [...chart.files].filter(([path]) => CRD_FILE.test(path));
  const here = files.map(([path, bytes]) => ({ path: folder + path, bytes }));
  const uses = subchartUsesOf(chart).filter(({ subchart }) => hasCrds(subchart));
  if (uses.length === 0) return here;

  const values = mergeValues(defaultsOf(chart), given);
  const tags = { ...asObject(values.tags), ...inheritedTags };
  const below = uses.flatMap(({ subchart, key, dependency }) => {
    const enabled = isEnabled(dependency, mergeValues({ [key]: defaultsOf(subchart) }, values), tags);
    return enabled ? crdFilesOf(subchart, asObject(own(values, key)), `${folder}charts/${subchart.name}/`, tags) : [];
  });
  return [...here, ...below];
}

function hasCrds(chart: Chart): boolean {
  return [...chartTree(chart)].some(({ files }) => [...files.keys()].some((path) => CRD_FILE.test(path)));
}

/** The first condition that leads to a boolean decides. Without one, any tag that is set to true will do. */
function isEnabled(dependency: JsonObject, values: JsonObject, tags: JsonObject): boolean {
  const conditions = (asString(dependency.condition) ?? '').trim().split(',');
  const decided = conditions.map((path) => valueAt(values, path)).find((value) => typeof value === 'boolean');
  const states = stringsIn(dependency.tags).map((tag) => own(tags, tag));
  return decided ?? (states.includes(true) || !states.includes(false));
}
