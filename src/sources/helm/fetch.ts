import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CheckError } from '../../util/errors';
import { chartFileText, withFiles } from '../../yaml/chart-values';
import { exists, isFolder } from '../files';
import { outputOf } from '../process';
import { scratchFolder } from '../scratch';
import { loadChart, writeChart } from './chart-files';
import { helmProgram } from './program';

export interface ChartReference {
  /** A folder, an archive, `repo/name`, a URL, `oci://...`, or a name in `repo`. */
  chart: string;
  /** A version or a range; Helm resolves it. */
  version?: string;
  repo?: string;
  /** More flags for `helm pull`: credentials, certificates, `--plain-http`, `--devel`. */
  pullFlags?: readonly string[];
  /** Changes to the environment of `helm pull`. */
  env?: Record<string, string | undefined>;
}

/** The path of the chart on this machine. It is pulled first, because some Helms print progress into a render. */
export async function fetchChart({ chart, version, repo, pullFlags = [], env }: ChartReference): Promise<string> {
  if (!repo && exists(chart)) return chart;
  const couldBeRemote = repo || chart.includes('://') || /^[^./][^/]*\/.+(?<!\.tgz|\.ya?ml|\.json)$/.test(chart);
  if (!couldBeRemote) throw new CheckError('no such file or directory', { file: chart });

  const destination = scratchFolder();
  const flags = [...(version ? [`--version=${version}`] : []), ...(repo ? [`--repo=${repo}`] : []), ...pullFlags];
  const doing =
    repo || chart.includes('://') ? `could not pull ${chart}` : `${chart} is no file or folder, and pulling it failed`;
  await outputOf(doing, helmProgram(), ['pull', `--destination=${destination}`, ...flags, '--', chart], { env });
  const archive = readdirSync(destination).find((file) => !file.endsWith('.prov'));
  if (!archive) throw new CheckError(`${doing}: Helm saved no archive`);
  return join(destination, archive);
}

/** A copy of a chart folder with its dependencies fetched. The user's own folder is left as it is. */
export async function withDependencies(path: string): Promise<string> {
  if (!isFolder(path)) return path;
  const chart = loadChart(path);
  // The copy lies elsewhere, so a dependency in a neighbouring folder needs its full address.
  const anchored = (chartFileText(chart, 'Chart.yaml') ?? '').replace(
    /file:\/\/(?!\/)/g,
    () => `file://${resolve(path)}/`,
  );
  const copy = writeChart(withFiles(chart, { 'Chart.yaml': anchored }));
  await outputOf(`could not fetch the dependencies of ${path}`, helmProgram(), ['dependency', 'update', copy]);
  return copy;
}
