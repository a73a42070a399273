import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { type UserFile, inventoryOfFiles, mayMatter } from '../deprecations/files';
import { installsOfChart, installsOfDocuments } from '../deprecations/installs';
import type { Install, Inventory } from '../deprecations/inventory';
import type { Chart } from '../model/chart';
import { engineOf } from '../model/engine';
import type { NotChecked } from '../model/finding';
import { type Resource, withBody } from '../model/resource';
import { objectsOf } from '../model/upgrade';
import type { UserValues, ValuesInput } from '../model/values';
import { STDIN, displayName, isFolder, listFiles, readText, statOf } from '../sources/files';
import { isChartFolder, loadChart } from '../sources/helm/chart-files';
import { resolveValues } from '../sources/helm/user-values';
import { mapParallel } from '../sources/parallel';
import { uniqueBy } from '../util/collections';
import { CheckError, badInputOnly, expectedOnly } from '../util/errors';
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

function isChartArchive(path: string): boolean {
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

/** Reads files, folders, stdin and charts. The templates of a chart that renders are not read as files. */
export async function readInventory(paths: readonly string[], settings: ScanSettings): Promise<Reading> {
  const named = paths.filter((path) => isChartArchive(path) || (isFolder(path) && isChartFolder(path)));
  if (settings.values.length > 0 && named.length === 0 && !settings.valuesOf) {
    throw new CheckError('values need a chart: name one to scan, or say whose they are with --values-of');
  }
  const values = await resolveValues(settings.values);
  const found = filesAt(paths.filter((path) => !isChartArchive(path)));
  const folders = chartFoldersOf(found.flatMap((file) => (file.named ? [] : [file.path])));
  const charts = await mapParallel(
    uniqueBy([...named, ...folders], (path) => resolve(path)),
    (path) => readChart(path, named.includes(path) ? values : undefined, settings),
  );

  const rendered = charts.filter(({ gap }) => !gap).map(({ path }) => path);
  const texts = found.filter((file) => file.named || !isChartContent(file.path, rendered)).map(readUserFile);
  const { unparsed, ...files } = inventoryOfFiles(texts.filter((text) => 'text' in text));
  const loose = settings.valuesOf ? [{ chart: settings.valuesOf, values: values.layers }] : [];
  const gaps = unparsed
    .filter(({ file }) => !isChartContent(file, folders))
    .map(({ what, why, limit }) => ({ what, why, limit }));
  return {
    inventory: {
      ...files,
      resources: [...files.resources, ...charts.flatMap(({ resources }) => resources)],
      installs: [
        ...installsOfDocuments(settings.valuesOf, files.documents),
        ...loose,
        ...charts.flatMap(({ installs }) => installs),
      ],
      charts: charts.flatMap(({ chart }) => chart ?? []),
      paths: paths.filter((path) => path !== STDIN && !isChartArchive(path)),
    },
    notChecked: [
      ...texts.filter((text) => 'why' in text),
      ...uniqueBy(gaps, ({ what, why }) => what + why),
      ...charts.flatMap(({ gap }) => gap ?? []),
    ],
  };
}

function isChartContent(file: string, charts: readonly string[]): boolean {
  return charts.some((folder) => /^(?:templates|charts|crds)$/.test(relative(folder, file).split(sep)[0] ?? ''));
}

function readUserFile({ path, named }: { path: string; named: boolean }): UserFile | NotChecked {
  try {
    return { file: displayName(path), text: readText(path), named };
  } catch (error) {
    if (named) throw error;
    return { what: path, why: expectedOnly(error).message };
  }
}

interface ChartReading {
  readonly path: string;
  readonly chart?: Chart;
  readonly resources: readonly Resource[];
  readonly installs: readonly Install[];
  readonly gap?: NotChecked;
}

/** Only a chart that the user named has `values`, and only its failure leaves the main question open. */
async function readChart(path: string, values: UserValues | undefined, scan: ScanSettings): Promise<ChartReading> {
  let reading: ChartReading = { path, resources: [], installs: [] };
  try {
    const chart = loadChart(path);
    // The chart itself gives its version; a subchart may be switched off.
    const installs = installsOfChart(chart, values?.layers ?? []).map((install) => ({
      ...install,
      version: undefined,
      appVersion: undefined,
    }));
    reading = { ...reading, chart, installs };
    return chart.metadata.type === 'library'
      ? reading
      : { ...reading, resources: await render(path, chart, values, scan) };
  } catch (error) {
    return {
      ...reading,
      gap: {
        what: `what the chart ${path} renders`,
        why: badInputOnly(error).message,
        limit: values ? undefined : 'not-given',
      },
    };
  }
}

async function render(
  path: string,
  chart: Chart,
  values: UserValues | undefined,
  scan: ScanSettings,
): Promise<Resource[]> {
  const { namespace, kubeVersion, helmFlags } = scan;
  const side = { kind: 'chart', path, values: [{ kind: 'inline', values: values?.merged ?? {} }], helmFlags } as const;
  const rendered = await renderSide(side, {
    releaseName: 'release',
    engine: engineOf('helm4'),
    namespace,
    kubeVersion,
  });
  const root = isChartArchive(path) ? chart.name : path;
  return objectsOf(rendered).map((resource) => ({
    ...withBody(resource, resource.body),
    origin: { file: join(root, resource.origin?.file ?? '') },
  }));
}
