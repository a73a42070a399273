import { type Chart, chartTree } from '../model/chart';
import { type JsonObject, asObject, asString, objectsIn, own, stringsIn } from '../model/json';
import { valueAt } from '../model/path';
import type { Resource } from '../model/resource';
import { mergeValues } from '../model/values';
import { chartFileText, defaultsOf } from './chart-values';
import { parseYaml } from './parse';
import { parseRenderedFile } from './rendered';
import { decodeText } from './text';

const CRD_FILE = /^crds\/.*\.(?:ya?ml|json)$/i;

/**
 * The objects in `crds/` of a chart and of the subcharts that these values enable. They are read here because Helm
 * is slow to print them, and a post-renderer drops the comments that would tell them from templates.
 */
export function crdsFolderOf(chart: Chart, values: JsonObject): Resource[] {
  return crdsBelow(chart, values, '');
}

function crdsBelow(chart: Chart, given: JsonObject, folder: string, inheritedTags?: JsonObject): Resource[] {
  const files = [...chart.files].filter(([path]) => CRD_FILE.test(path));
  const here = files.flatMap(([path, bytes]) => parseRenderedFile(decodeText(bytes), folder + path));
  const subcharts = chart.subcharts.filter(hasCrds);
  if (subcharts.length === 0) return here;

  const values = mergeValues(defaultsOf(chart), given);
  const tags = { ...asObject(values.tags), ...inheritedTags };
  const below = subcharts.flatMap((subchart) => {
    const declared = dependenciesOf(chart).filter(({ name }) => name === subchart.name);
    return (declared.length > 0 ? declared : [{}]).flatMap((dependency: JsonObject) => {
      const name = asString(dependency.alias) ?? subchart.name;
      const enabled = isEnabled(dependency, mergeValues({ [name]: defaultsOf(subchart) }, values), tags);
      return enabled ? crdsBelow(subchart, asObject(own(values, name)), `${folder}charts/${subchart.name}/`, tags) : [];
    });
  });
  return [...here, ...below];
}

function hasCrds(chart: Chart): boolean {
  return [...chartTree(chart)].some(({ files }) => [...files.keys()].some((path) => CRD_FILE.test(path)));
}

function dependenciesOf(chart: Chart): JsonObject[] {
  const requirements = chartFileText(chart, 'requirements.yaml');
  return objectsIn(
    (requirements ? asObject(parseYaml(requirements, 'requirements.yaml')) : chart.metadata).dependencies,
  );
}

/** The first condition that leads to a boolean decides. Without one, any tag that is set to true will do. */
function isEnabled(dependency: JsonObject, values: JsonObject, tags: JsonObject): boolean {
  const conditions = (asString(dependency.condition) ?? '').trim().split(',');
  const decided = conditions.map((path) => valueAt(values, path)).find((value) => typeof value === 'boolean');
  const states = stringsIn(dependency.tags).map((tag) => own(tags, tag));
  return decided ?? (states.includes(true) || !states.includes(false));
}
