import { join, posix } from 'node:path';
import { definitionOf } from '../../kubernetes/crd/definition';
import type { Chart } from '../../model/chart';
import { engineOf } from '../../model/engine';
import type { ChartSide } from '../../model/request';
import { type Resource, isCrd, withBody } from '../../model/resource';
import { objectsOf } from '../../model/upgrade';
import type { ValuesInput } from '../../model/values';
import { parseChangelog } from '../../policy/read/changelog';
import { readChart } from '../../policy/read/chart';
import { apisOfSchemas } from '../../policy/read/json-schema';
import { readSourceCode } from '../../policy/read/source-code';
import { parseTables } from '../../policy/read/tables';
import type { Api, ProjectChart, ProjectContents, TextFile } from '../../policy/release';
import { loadChart, writeChart } from '../../sources/helm/chart-files';
import { mapParallel } from '../../sources/parallel';
import { uniqueBy } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { objectsIn } from '../../util/json';
import { withFiles } from '../../yaml/chart-values';
import { formatYaml } from '../../yaml/format';
import { parseManifests } from '../../yaml/manifests';
import { renderSide } from '../render-sides';
import { type Layout, type ProjectTree, filesOf, pathsOf } from './layout';

const CRD_KIND = /^ *"?kind"?: *["']?CustomResourceDefinition/m;

/** How a project's charts are rendered. */
export const PROJECT_RELEASE = { releaseName: 'release', namespace: 'default', engine: engineOf('helm4') };

export interface Reading {
  readonly layout: Layout;
  /** For rendering the charts. */
  readonly values?: readonly ValuesInput[];
  /** The project's own API groups, where they are known. */
  readonly groups?: readonly string[];
}

export async function readContents(tree: ProjectTree, { layout, values, groups }: Reading): Promise<ProjectContents> {
  const folders = chartFoldersOf(tree, layout);
  const charts = await mapParallel(folders, (folder) => readProjectChart(tree, folder, values));
  const sources = filesOf(tree, layout, 'sources');
  const isOwn = ({ name }: Resource): boolean => !groups || groups.some((group) => name.endsWith(`.${group}`));
  const crds = crdsOf(filesOf(tree, layout, 'crds'), layout.crds ? [] : charts, folders).filter(isOwn);
  return {
    apis: [...crds.map(apiOfCrd), ...apisOfSchemas(filesOf(tree, layout, 'schemas'))],
    charts,
    code: sources.length > 0 ? readSourceCode(sources) : undefined,
    changelog: filesOf(tree, layout, 'changelog').flatMap(parseChangelog),
    rows: filesOf(tree, layout, 'deprecations').flatMap(parseTables),
  };
}

/** A chart in another's `charts/` is part of that one. */
export function chartFoldersOf(tree: ProjectTree, layout: Layout): string[] {
  const folders = pathsOf(tree, layout, 'charts').map((path) => posix.dirname(path));
  return folders.filter((folder) => !folders.some((outer) => folder.startsWith(posix.join(outer, 'charts/'))));
}

async function readProjectChart(
  { root }: ProjectTree,
  folder: string,
  values?: readonly ValuesInput[],
): Promise<ProjectChart> {
  const chart = loadChart(join(root, folder), root);
  if (chart.metadata.type === 'library') return readChart(chart, folder, { objects: [] });
  try {
    const rendered = await renderSide(sideOfProjectChart(chart, values), PROJECT_RELEASE);
    const objects = objectsOf(rendered).map((object) => ({
      ...withBody(object, object.body),
      origin: { file: posix.join(folder, object.origin?.file ?? '') },
    }));
    return readChart(chart, folder, { objects });
  } catch (error) {
    if (error instanceof CheckError) return readChart(chart, folder, { failure: error.message });
    throw error;
  }
}

export function sideOfProjectChart(chart: Chart, values?: readonly ValuesInput[]): ChartSide {
  return { kind: 'chart', path: writeChart(withoutMissingDependencies(chart)), values };
}

/** A repository seldom holds its charts' dependencies, and what they render is not the project's own. */
function withoutMissingDependencies(chart: Chart): Chart {
  const dependencies = objectsIn(chart.metadata.dependencies).filter(({ name }) =>
    chart.subcharts.some((subchart) => subchart.name === name),
  );
  return withFiles(chart, { 'Chart.yaml': formatYaml({ ...chart.metadata, dependencies }) });
}

/** A repository often has a CRD several times. What a chart ships counts first, and a plain file has line numbers. */
function crdsOf(
  files: readonly TextFile[],
  charts: readonly ProjectChart[],
  chartFolders: readonly string[],
): Resource[] {
  const rank = ({ file }: TextFile): number => {
    if (chartFolders.some((folder) => file.startsWith(`${folder}/`))) return 0;
    return file.startsWith('config/') ? 1 : 2;
  };
  const isTemplate = ({ file, text }: TextFile): boolean => /(?:^|\/)templates\//.test(file) && text.includes('{{');
  const plain = files.filter((file) => CRD_KIND.test(file.text) && !isTemplate(file));
  const ofRank = (wanted: number): Resource[] =>
    plain.filter((file) => rank(file) === wanted).flatMap(({ file, text }) => parseManifests(text, file));
  const all = [...ofRank(0), ...charts.flatMap(({ objects = [] }) => objects), ...ofRank(1), ...ofRank(2)];
  // A kustomize patch has a CRD's name and no kind of its own.
  return uniqueBy(
    all.filter((crd) => isCrd(crd) && definitionOf(crd).kind !== ''),
    ({ name }) => name,
  );
}

function apiOfCrd(crd: Resource): Api {
  return { definition: definitionOf(crd), originOf: () => crd.origin };
}
