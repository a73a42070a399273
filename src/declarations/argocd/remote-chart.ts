import { basename, dirname } from 'node:path';
import { type RemoteChart, isExactVersion, isRange } from '../../model/remote-chart';
import { withoutSlash } from '../../util/address';
import { textOf } from '../fields';
import type { ArgoSource } from './application';

/** The chart of a Helm-repository or OCI source; undefined for a git source. */
export function remoteChartOf({ value }: ArgoSource): RemoteChart | undefined {
  const [url = '', name, revision = 'HEAD'] = [value.repoURL, value.chart, value.targetRevision].map(textOf);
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
