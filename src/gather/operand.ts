import { devNull } from 'node:os';
import type { ChartSide, Side } from '../model/request';
import { STDIN, displayName, exists, isFolder } from '../sources/files';
import { isChartFolder } from '../sources/helm/chart-files';
import { type ChartReference, fetchChart } from '../sources/helm/fetch';
import { buildKustomization, isKustomization } from '../sources/kustomize';
import { readManifests } from '../sources/manifests';
import { CheckError } from '../util/errors';

/** What a path or a chart reference on the command line stands for. `chart` says how to render it, if it is one. */
export async function readOperand(
  reference: ChartReference,
  chart: Omit<ChartSide, 'kind' | 'path'> = {},
): Promise<Side> {
  const path = reference.chart;
  const isLocal = path === STDIN || (exists(path) && !reference.repo);
  if (!isLocal || isChartFolder(path) || /\.t(?:ar\.)?gz$/i.test(path))
    return { ...chart, kind: 'chart', path: await fetchChart(reference) };
  const resources = isFolder(path) && isKustomization(path) ? await buildKustomization(path) : readManifests(path);
  // A wrong folder, or a build that failed further up a pipe, must not read as "everything is removed" or "all is new".
  if (resources.length > 0 || path === devNull) return { kind: 'manifests', resources };
  const lack = isFolder(path) && !isKustomization(path) ? 'no chart, kustomization or manifests' : 'no objects';
  throw new CheckError(`it holds ${lack}; to compare with nothing, give ${devNull}`, { file: displayName(path) });
}
