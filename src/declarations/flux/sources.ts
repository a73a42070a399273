// Flux's sources: a HelmChart, a HelmRepository, an OCIRepository and a GitRepository.
import type { GitSource } from '../../model/git-source';
import type { RemoteChart } from '../../model/remote-chart';
import type { Resource } from '../../model/resource';
import { withoutSlash } from '../../util/address';
import { asObject, asString, isObject, stringsIn } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import { isExactVersion } from '../../util/version-range';
import { specOf, textOf } from '../fields';
import { type WrittenReference, describeReference, referenceAt } from './references';

/** A HelmChart's spec, which a HelmRelease may hold as `chart.spec`. */
export interface ChartTemplate {
  /** A name in a HelmRepository, and a path in any other source. */
  readonly chart: string;
  /** A version or a range. It counts only in a HelmRepository. */
  readonly version?: string;
  readonly sourceRef: WrittenReference;
  /** Files of the source that replace the chart's defaults. */
  readonly valuesFiles: readonly string[];
  readonly ignoreMissingValuesFiles: boolean;
  /** Where the spec lies in its holder. */
  readonly path: FieldPath;
}

export function readChartTemplate(holder: Resource, path: FieldPath): ChartTemplate {
  const {
    chart,
    version,
    valuesFile = null,
    valuesFiles,
    ignoreMissingValuesFiles,
  } = asObject(valueAt(holder.body, path));
  return {
    chart: textOf(chart) ?? '',
    version: textOf(version),
    sourceRef: referenceAt(holder, [...path, 'sourceRef']),
    valuesFiles: [...stringsIn([valuesFile]), ...stringsIn(valuesFiles)],
    ignoreMissingValuesFiles: ignoreMissingValuesFiles === true,
    path,
  };
}

/** The chart that a template asks of a HelmRepository. */
export function chartInRepository(repository: Resource, { chart, version = '*' }: ChartTemplate): RemoteChart {
  return { ...accessTo(repository), repository: textOf(specOf(repository).url) ?? '', name: chart, version };
}

export interface PinnedChart {
  readonly chart: RemoteChart;
  /** The field that pins its version. */
  readonly pinPath: FieldPath;
}

/** The chart that an OCIRepository holds. A digest beats a range, and a range beats a tag. */
export function readOciRepository(source: Resource): PinnedChart {
  const { url, ref } = specOf(source);
  const [digest, range, tag = 'latest'] = ['digest', 'semver', 'tag'].map((field) => textOf(asObject(ref)[field]));
  const [, repository = '', name = ''] = /^(.*)\/([^/]*)$/.exec(withoutSlash(textOf(url) ?? '')) ?? [];
  const pinnedBy = (field: string, pin: Pick<RemoteChart, 'version' | 'reference' | 'tagFilter'>): PinnedChart => ({
    chart: { ...accessTo(source), repository, name, ...pin },
    pinPath: ['spec', 'ref', field],
  });
  // A tag cannot hold the `+` of a version.
  const tagged = tag.replace('_', '+');
  const version = isExactVersion(tagged) ? tagged : undefined;
  if (digest) return pinnedBy(version ? 'tag' : 'digest', { version: version ?? digest, reference: `@${digest}` });
  if (range) return pinnedBy('semver', { version: range, tagFilter: textOf(asObject(ref).semverFilter) });
  return pinnedBy('tag', version ? { version } : { version: tag, reference: `:${tag}` });
}

function accessTo(source: Resource): Pick<RemoteChart, 'insecure' | 'login'> {
  const { insecure, secretRef } = specOf(source);
  const login = referenceAt(source, ['spec', 'secretRef'], { kind: 'Secret' });
  return { ...(insecure === true && { insecure }), ...(isObject(secretRef) && { login: describeReference(login) }) };
}

/** A commit beats a named reference, then a range, a tag and a branch. */
const REF_FIELDS = ['commit', 'name', 'semver', 'tag', 'branch'];

/** A GitRepository's revision, and the field of `ref` that gives it. */
export function readGitRepository(repository: Resource): GitSource & { field: string } {
  const { url, ref } = specOf(repository);
  const field = REF_FIELDS.find((each) => textOf(asObject(ref)[each])) ?? 'branch';
  return { url: textOf(url) ?? '', revision: textOf(asObject(ref)[field]) ?? 'master', isTag: field === 'tag', field };
}

/** A source's own rules, in the manner of `.gitignore`, for the files that its artifact leaves out. */
export function ignoreRulesOf(source: Resource | undefined): string | undefined {
  return source && asString(specOf(source).ignore);
}
