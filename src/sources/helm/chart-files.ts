import { mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import ignore from 'ignore';
import { Parser } from 'tar/parse';
import type { Chart } from '../../model/chart';
import { groupBy } from '../../util/collections';
import { CheckError, messageOf } from '../../util/errors';
import { asObject, asString } from '../../util/json';
import { LIMITS, formatMebibytes } from '../../util/limits';
import { parseYaml } from '../../yaml/parse';
import { decodeText } from '../../yaml/text';
import { exists, isFolder, isInside, onFile, readBytes, readText, repositoryOf, statOf } from '../files';
import { scratchFolder } from '../scratch';

type Files = Map<string, Uint8Array>;

/** What is left of the size limit, shared by a chart and the archives inside it. */
interface Budget {
  bytes: number;
}

const TOO_LARGE = `the chart is larger than the limit of ${formatMebibytes(LIMITS.chartBytes)}`;

export function isChartFolder(path: string): boolean {
  return exists(join(path, 'Chart.yaml'));
}

/** Reads a chart folder or archive, as far as Helm would. Links may not leave `boundary`: by default, its repository. */
export function loadChart(path: string, boundary?: string): Chart {
  const budget = { bytes: LIMITS.chartBytes };
  const files = isFolder(path)
    ? folderFiles(path, boundary ?? repositoryOf(path) ?? join(path, '..'), budget)
    : archiveFiles(readBytes(path), path, budget);
  return chartOf(files, path, budget);
}

/** Writes a chart to a scratch folder, for Helm to render. */
export function writeChart(chart: Chart, folder = scratchFolder()): string {
  for (const [path, bytes] of chart.files) {
    if (leavesChart(path)) throw new CheckError(`the chart ${chart.name} has a file outside itself: ${path}`);
    // What it ignores is gone already, and applying it again could hide a file that was added since.
    if (path === '.helmignore') continue;
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  chart.subcharts.forEach((subchart, index) => writeChart(subchart, join(folder, 'charts', String(index))));
  return folder;
}

function leavesChart(path: string): boolean {
  return posix.isAbsolute(path) || path.split(/[/\\]/).includes('..');
}

function folderFiles(root: string, boundary: string, budget: Budget): Files {
  const files: Files = new Map();
  const ignoreFile = join(root, '.helmignore');
  const ignored = ignore({ ignorecase: false }).add(exists(ignoreFile) ? readText(ignoreFile) : '');
  const visit = (folder: string, ancestors: readonly string[]): void => {
    const real = realpathSync(join(root, folder));
    if (ancestors.includes(real))
      throw new CheckError('the link leads back to its own folder', { file: join(root, folder) });
    for (const entry of onFile(root, () => readdirSync(real, { withFileTypes: true }))) {
      const name = posix.join(folder, entry.name);
      const path = join(root, name);
      if (ignored.ignores(entry.isDirectory() ? `${name}/` : name)) continue;
      if (entry.isSymbolicLink() && !isInside(boundary, path))
        throw new CheckError('the link leads out of the repository', { file: path });
      const stats = statOf(path);
      if (stats.isDirectory()) visit(name, [...ancestors, real]);
      else if ((budget.bytes -= stats.size) < 0) throw new CheckError(TOO_LARGE, { file: root });
      else if (stats.isFile()) files.set(name, readBytes(path, stats));
    }
  };
  visit('', []);
  return files;
}

function archiveFiles(archive: Uint8Array, file: string, budget: Budget): Files {
  const files: Files = new Map();
  const parser = new Parser({
    strict: true,
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      const name = entry.path.replace(/^(?:\.\/)?[^/]*\//, '');
      if (leavesChart(name)) throw new Error(`it has a file outside the chart: ${entry.path}`);
      entry.on('end', () => entry.type === 'File' && files.set(name, Buffer.concat(chunks)));
      entry.on('data', (chunk) => chunks.push(chunk));
    },
  });
  try {
    const unpacked = gunzipSync(archive, { maxOutputLength: Math.max(budget.bytes, 1) });
    budget.bytes -= unpacked.length;
    parser.end(unpacked);
  } catch (error) {
    throw new CheckError(error instanceof RangeError ? TOO_LARGE : `not a chart archive: ${messageOf(error)}`, {
      file,
    });
  }
  return files;
}

function chartOf(all: Files, place: string, budget: Budget): Chart {
  const chartYaml = all.get('Chart.yaml');
  if (!chartYaml) throw new CheckError('not a chart: it has no Chart.yaml', { file: place });
  const text = decodeText(chartYaml);
  const requirements = decodeText(all.get('requirements.yaml') ?? new Uint8Array());
  const metadata = {
    ...asObject(parseYaml(text, join(place, 'Chart.yaml'))),
    ...asObject(parseYaml(requirements, join(place, 'requirements.yaml'))),
  };
  // Helm keeps `appVersion: 1.10` as written, though YAML reads it as a number.
  const written = (key: string): string | undefined =>
    asString(metadata[key]) ?? new RegExp(`^${key}:[ \\t]*([^\\s#]+)`, 'm').exec(text)?.[1];

  const bySubchart = groupBy(all, ([path]) => /^charts\/([^/]+)/.exec(path)?.[1]);
  const subcharts = [...bySubchart].flatMap(([name, entries]) => {
    if (name === undefined || /^[._]/.test(name)) return [];
    const at = join(place, 'charts', name);
    if (name.endsWith('.tgz')) return [chartOf(archiveFiles(entries[0][1], at, budget), at, budget)];
    const files = new Map(entries.map(([path, bytes]) => [path.slice(`charts/${name}/`.length), bytes]));
    return files.has('Chart.yaml') ? [chartOf(files, at, budget)] : [];
  });
  return {
    name: written('name') ?? '',
    version: written('version') ?? '',
    appVersion: written('appVersion'),
    metadata,
    files: new Map(bySubchart.get(undefined)),
    subcharts,
  };
}
