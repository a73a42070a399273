import { type Chart, chartTree } from '../model/chart';
import type { Resource } from '../model/resource';
import type { JsonObject } from '../util/json';
import { enabledCharts } from './enabled-charts';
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
export function crdFilesOf(top: Chart, values: JsonObject): CrdFile[] {
  return enabledCharts(top, values, hasCrds).flatMap((trail) => {
    const folder = trail.map(({ subchart }) => `charts/${subchart.name}/`).join('');
    const files = [...(trail.at(-1)?.subchart ?? top).files].filter(([path]) => CRD_FILE.test(path));
    return files.map(([path, bytes]) => ({ path: folder + path, bytes }));
  });
}

function hasCrds(chart: Chart): boolean {
  return [...chartTree(chart)].some(({ files }) => [...files.keys()].some((path) => CRD_FILE.test(path)));
}
