import type { RemoteChart } from '../../model/remote-chart';
import type { Resource } from '../../model/resource';
import { CheckError } from '../../util/errors';
import type { Location } from '../../util/location';
import { locationOf } from '../fields';
import { readHelmRelease } from './helm-release';
import type { Reference } from './references';
import { type ChartTemplate, chartInRepository, readChartTemplate, readOciRepository } from './sources';

/** Where a HelmRelease gets its chart. */
export interface ReleaseChart {
  /** From a HelmRepository or an OCIRepository that was found. */
  readonly remote?: RemoteChart;
  /** The source, and its object if that was found. */
  readonly reference: Reference;
  readonly source?: Resource;
  /** Absent when `chartRef` names anything but a HelmChart. */
  readonly template?: ChartTemplate;
  /** Where the version is pinned. */
  readonly location: () => Location;
  /** The objects that were read. */
  readonly objects: readonly Resource[];
}

/** Finds the object that `holder` refers to. */
export type Find = (reference: Reference, holder: Resource) => Resource | undefined;

/** Follows `chart` or `chartRef` to the chart's source. It throws unless exactly one of them is set. */
export function readReleaseChart(release: Resource, find: Find): ReleaseChart {
  const { chart, chartRef } = readHelmRelease(release);
  if (chart && !chartRef) return fromTemplate(release, chart, find);
  if (chart || !chartRef) {
    throw new CheckError('a HelmRelease needs exactly one of chart and chartRef', locationOf(release, ['spec']));
  }
  const source = find(chartRef, release);
  if (source?.kind === 'HelmChart') return fromTemplate(source, readChartTemplate(source, ['spec']), find);
  const found = { reference: chartRef, source, objects: source ? [source] : [] };
  if (source?.kind !== 'OCIRepository') return { ...found, location: () => locationOf(release, chartRef.path) };
  const { chart: remote, pinPath } = readOciRepository(source);
  return { ...found, remote, location: () => locationOf(source, pinPath) };
}

function fromTemplate(holder: Resource, template: ChartTemplate, find: Find): ReleaseChart {
  const { sourceRef: reference, path } = template;
  const source = find(reference, holder);
  const isRepository = reference.kind === 'HelmRepository';
  return {
    remote: source && isRepository ? chartInRepository(source, template) : undefined,
    reference,
    source,
    template,
    location: () => locationOf(holder, [...path, isRepository ? 'version' : 'chart']),
    objects: source ? [holder, source] : [holder],
  };
}
