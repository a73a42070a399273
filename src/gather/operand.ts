import type { ChartSide, Side } from '../model/request';
import { STDIN, exists, isFolder } from '../sources/files';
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
  if (isFolder(path) && isKustomization(path)) return { kind: 'manifests', resources: await buildKustomization(path) };
  const resources = readManifests(path);
  // A wrong folder must not read as "everything was removed", or as "nothing changed".
  if (isFolder(path) && resources.length === 0)
    throw new CheckError('it holds no chart, kustomization or manifests', { file: path });
  return { kind: 'manifests', resources };
}
