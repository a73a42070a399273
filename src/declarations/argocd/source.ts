import { basename, dirname } from 'node:path';
import type { GitSource } from '../../model/git-source';
import type { RemoteChart } from '../../model/remote-chart';
import type { Written } from '../../model/written';
import { withoutSlash } from '../../util/address';
import { isObject } from '../../util/json';
import type { Location } from '../../util/location';
import { type FieldPath, scalarsOf } from '../../util/path';
import { isExactVersion, isRange, parseVersion } from '../../util/version-range';
import { locationIn, textOf } from '../fields';

/** One of an Application's sources as it is written, since files in the repo may yet override its fields. */
export interface ArgoSource extends Written {
  /** Where it lies in its Application. */
  readonly path?: FieldPath;
  /** Where a field of it gets its value, when that may be in a patch. */
  readonly locationOf?: (field: string) => Location;
}

/** What a source names. */
export interface SourceAddress {
  readonly git: GitSource;
  /** Set for a Helm repository and for an OCI artifact. */
  readonly chart?: RemoteChart;
  readonly path: string;
  /** The name by which other sources take values files from it. */
  readonly ref?: string;
  /** False when it only lends files to others. */
  readonly isRendered: boolean;
}

export function addressOf({ value }: ArgoSource): SourceAddress {
  const [url = '', chart, path, ref] = [value.repoURL, value.chart, value.path, value.ref].map(textOf);
  const [revision = 'HEAD', tagPrefix] = [value.targetRevision, value.tagPrefix].map(textOf);
  return {
    git:
      tagPrefix && (isRange(revision) || parseVersion(revision))
        ? { url, revision, tagPrefix, isTag: !isRange(revision) }
        : { url, revision },
    chart: chartAt(url, chart, revision),
    path: path ?? '.',
    ref,
    isRendered: !ref || (path ?? chart) !== undefined,
  };
}

export function isRendered(source: ArgoSource): boolean {
  return addressOf(source).isRendered;
}

export function locationInSource(source: ArgoSource, field: string): Location {
  return source.locationOf?.(field) ?? locationIn(source.origin, [field]);
}

function chartAt(url: string, name: string | undefined, revision: string): RemoteChart | undefined {
  if (name && !revision.startsWith('sha256:')) {
    // A Helm repository's address without a scheme is an OCI registry's.
    const repository = url.includes('://') ? url : `oci://${url}`;
    return { repository, name, version: revision === 'HEAD' ? '*' : revision };
  }
  if (!url.startsWith('oci://')) return undefined;
  const isVersion = isExactVersion(revision) || isRange(revision);
  const reference = isVersion ? undefined : (revision.includes(':') ? '@' : ':') + revision;
  return { repository: dirname(withoutSlash(url)), name: basename(url), version: revision, reference };
}

const TOOLS = ['helm', 'kustomize', 'directory', 'plugin'] as const;

/** The tools that a source has settings for. Argo CD drops a block that sets nothing, and refuses more than one. */
export function toolsNamedBy({ value }: ArgoSource): (typeof TOOLS)[number][] {
  return TOOLS.filter((tool) =>
    tool === 'plugin' ? isObject(value.plugin) : scalarsOf(value[tool]).some(([, setting]) => setting),
  );
}
