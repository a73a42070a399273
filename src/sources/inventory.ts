import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import type { Chart } from '../model/chart';
import { uniqueBy } from '../model/collections';
import { engineOf } from '../model/engine';
import { CheckError, expectedOnly } from '../model/errors';
import type { NotChecked } from '../model/finding';
import { type Resource, withBody } from '../model/resource';
import { objectsOf } from '../model/upgrade';
import { NO_VALUES, type UserValues, type ValuesInput } from '../model/values';
import { type UserFile, inventoryOfFiles, mayMatter } from '../registry/files';
import { installsOfChart, installsOfDocuments } from '../registry/installs';
import type { Install, Inventory } from '../registry/inventory';
import { STDIN, displayName, isFolder, listFiles, readText, statOf } from './files';
import { isChartFolder, loadChart } from './helm/chart-files';
import { resolveValues } from './helm/user-values';
import { mapParallel } from './parallel';
import { renderSide } from './render-sides';

export interface Reading {
  readonly inventory: Inventory;
  readonly notChecked: readonly NotChecked[];
}

export interface ScanSettings {
  /** For the charts that are named, and for `valuesOf`. */
  readonly values: readonly ValuesInput[];
  /** The chart that the documents which are no manifests are values of. */
  readonly valuesOf?: string;
  readonly namespace: string;
  readonly kubeVersion?: string;
  readonly helmFlags?: readonly string[];
}

/** Other files in a folder are opened on the chance that they are manifests, which is not worth it for large ones. */
const LARGEST_UNKNOWN_FILE = 1024 * 1024;

export function isChartArchive(path: string): boolean {
  return /\.(?:tgz|tar\.gz)$/.test(path);
}

/** The files that paths name or hold, each once. A link that leads out of a folder is not followed. */
export function filesAt(paths: readonly string[]): { path: string; named: boolean }[] {
  const isWorthOpening = (path: string): boolean =>
    mayMatter(path) && (/\.(?:ya?ml|json)$/i.test(path) || statOf(path).size <= LARGEST_UNKNOWN_FILE);
  const files = paths.flatMap((root) =>
    root !== STDIN && isFolder(root)
      ? listFiles(root)
          .filter(isWorthOpening)
          .map((path) => ({ path, named: false }))
      : [{ path: root, named: true }],
  );
  return uniqueBy(files, ({ path }) => resolve(path));
}

/** The folders of the charts among some files, without their subcharts. */
export function chartFoldersOf(files: readonly string[]): string[] {
  const folders = files.filter((file) => basename(file) === 'Chart.yaml').map(dirname);
  return folders.filter(
    (folder) => !(basename(dirname(folder)) === 'charts' && folders.includes(dirname(dirname(folder)))),
  );
}

/** Reads files, folders, stdin and charts. A chart is rendered, so its templates are not read as files. */
export async function readInventory(paths: readonly string[], settings: ScanSettings): Promise<Reading> {
  const found = filesAt(paths.filter((path) => !isChartArchive(path)));
  const folders = chartFoldersOf(found.flatMap(({ path, named }) => (named ? [] : [path])));
  const isRendered = (file: string): boolean =>
    folders.some((folder) => /^(?:templates|charts|crds)$/.test(relative(folder, file).split(sep)[0] ?? ''));
  const texts = found.filter(({ path, named }) => named || !isRendered(path)).map(readUserFile);
  const { unparsed, ...files } = inventoryOfFiles(texts.flatMap((text) => ('why' in text ? [] : [text])));

  const named = paths.filter((path) => isChartArchive(path) || (isFolder(path) && isChartFolder(path)));
  if (settings.values.length > 0 && named.length === 0 && !settings.valuesOf) {
    throw new CheckError('values need a chart: name one to scan, or say whose they are with --values-of');
  }
  const given = await resolveValues(settings.values);
  const places = uniqueBy([...named, ...folders], (path) => resolve(path));
  const charts = await mapParallel(places, (path) =>
    named.includes(path) ? readChart(path, given, settings) : readChart(path, NO_VALUES, settings).catch(expectedOnly),
  );
  const read = charts.flatMap((chart) => (chart instanceof CheckError ? [] : [chart]));
  const loose = settings.valuesOf ? [{ chart: settings.valuesOf, values: given.layers }] : [];
  return {
    inventory: {
      ...files,
      resources: [...files.resources, ...read.flatMap(({ resources }) => resources)],
      installs: [
        ...installsOfDocuments(settings.valuesOf, files.documents),
        ...loose,
        ...read.flatMap(({ installs }) => installs),
      ],
      charts: read.map(({ chart }) => chart),
      paths: paths.filter((path) => path !== STDIN && !isChartArchive(path)),
    },
    notChecked: [
      ...texts.filter((text) => 'why' in text),
      ...uniqueBy(unparsed, ({ what, why }) => what + why).map(({ what, why, blocking }) => ({ what, why, blocking })),
      ...charts.flatMap((chart, index) => {
        const why = chart instanceof CheckError ? chart.message : chart.failure;
        const path = places[index] ?? '';
        return why === undefined
          ? []
          : [{ what: `what the chart ${path} renders`, why, blocking: named.includes(path) }];
      }),
    ],
  };
}

function readUserFile({ path, named }: { path: string; named: boolean }): UserFile | NotChecked {
  try {
    return { file: displayName(path), text: readText(path), named };
  } catch (error) {
    if (named) throw error;
    return { what: path, why: expectedOnly(error).message, blocking: true };
  }
}

interface ChartReading {
  readonly chart: Chart;
  readonly resources: readonly Resource[];
  readonly installs: readonly Install[];
  readonly failure?: string;
}

async function readChart(path: string, values: UserValues, scan: ScanSettings): Promise<ChartReading> {
  const { namespace, kubeVersion, helmFlags } = scan;
  const chart = loadChart(path);
  const installs = installsOfChart(chart, values.layers).map((install) => ({
    ...install,
    version: undefined,
    appVersion: undefined,
  }));
  if (chart.metadata.type === 'library') return { chart, installs, resources: [] };

  const side = { kind: 'chart', path, values: [{ kind: 'inline', values: values.merged }], helmFlags } as const;
  const settings = { releaseName: 'release', engine: engineOf('helm4'), namespace, kubeVersion };
  const rendered = await renderSide(side, settings).catch(expectedOnly);
  if (rendered instanceof CheckError) return { chart, installs, resources: [], failure: rendered.message };
  const resources = objectsOf(rendered).map((resource) => ({
    ...withBody(resource, resource.body),
    origin: { file: join(path, resource.origin?.file ?? '') },
  }));
  return { chart, installs, resources };
}
