import { locationOf, specOf, textOf } from '../../declarations/fields';
import { type Lookup, type Reference, referenceIn } from '../../declarations/flux/references';
import { type RemoteChart, isExactVersion } from '../../model/remote-chart';
import type { Resource } from '../../model/resource';
import { withoutSlash } from '../../util/address';
import { CheckError } from '../../util/errors';
import { type JsonObject, asObject, isObject } from '../../util/json';
import type { Location } from '../../util/location';
import type { FieldPath } from '../../util/path';

/** Where a HelmRelease gets its chart. */
export interface ReleaseChart {
  /** From a HelmRepository or an OCIRepository that was found. */
  readonly remote?: RemoteChart;
  /** The source, and its object if that was found. */
  readonly reference: Reference;
  readonly source?: Resource;
  /** The HelmChart's fields: `chart`, which in a GitRepository is a path, `version`, `valuesFiles`. */
  readonly spec: JsonObject;
  /** Where the version is pinned. */
  readonly location: () => Location;
  /** The objects that were read. */
  readonly objects: readonly Resource[];
}

export async function readReleaseChart(release: Resource, lookup: Lookup): Promise<ReleaseChart> {
  const { chart, chartRef } = specOf(release);
  if (isObject(chart) === isObject(chartRef)) {
    throw new CheckError('a HelmRelease needs exactly one of chart and chartRef', locationOf(release, ['spec']));
  }
  if (isObject(chart)) return fromTemplate(release, asObject(chart.spec), ['spec', 'chart', 'spec'], lookup);

  const reference = referenceIn(release, chartRef);
  const source = await lookup(reference);
  if (source?.kind === 'HelmChart') return fromTemplate(source, specOf(source), ['spec'], lookup);
  const found = { reference, source, spec: {}, objects: source ? [source] : [] };
  if (source?.kind === 'OCIRepository') return { ...found, ...fromOciRepository(source) };
  return { ...found, location: () => locationOf(release, ['spec', 'chartRef']) };
}

async function fromTemplate(holder: Resource, spec: JsonObject, at: FieldPath, lookup: Lookup): Promise<ReleaseChart> {
  const reference = referenceIn(holder, spec.sourceRef);
  const source = await lookup(reference);
  const isRepository = reference.kind === 'HelmRepository';
  const location = (): Location => locationOf(holder, [...at, isRepository ? 'version' : 'chart']);
  const chart = { reference, source, spec, location, objects: source ? [holder, source] : [holder] };
  if (!source || !isRepository) return chart;
  const { url, insecure } = specOf(source);
  const remote = {
    repository: textOf(url) ?? '',
    name: textOf(spec.chart) ?? '',
    version: textOf(spec.version) ?? '*',
  };
  return { ...chart, remote: insecure === true ? { ...remote, insecure } : remote };
}

/** A digest beats a range, and a range beats a tag. */
function fromOciRepository(source: Resource): Pick<ReleaseChart, 'remote' | 'location'> {
  const { url, ref, insecure } = specOf(source);
  const [digest, range, tag = 'latest'] = ['digest', 'semver', 'tag'].map((field) => textOf(asObject(ref)[field]));
  const [, repository = '', name = ''] = /^(.*)\/([^/]*)$/.exec(withoutSlash(textOf(url) ?? '')) ?? [];
  const tagged = tag.replace('_', '+');
  const pinned = digest
    ? { version: isExactVersion(tagged) ? tagged : digest, reference: `@${digest}` }
    : range || isExactVersion(tagged)
      ? { version: range ?? tagged }
      : { version: tag, reference: `:${tag}` };
  const field = digest && pinned.version === digest ? 'digest' : range && !digest ? 'semver' : 'tag';
  return {
    remote: { repository, name, ...pinned, ...(insecure === true && { insecure }) },
    location: () => locationOf(source, ['spec', 'ref', field]),
  };
}
