import { listOf } from '../model/words';
import type { Cluster } from '../sources/cluster/client';
import { isForbidden } from '../sources/cluster/http';
import { listReleases } from '../sources/cluster/releases';
import { CheckError } from '../util/errors';
import { didYouMean } from '../util/suggest';

/** The error for a release that Helm has no record of. It names the one that exists, and only then the `alternative`. */
export async function missingRelease(
  cluster: Cluster,
  name: string,
  namespace: string,
  alternative?: string,
): Promise<CheckError> {
  const releases = await listReleases(cluster).catch((error: unknown) => {
    if (isForbidden(error)) return listReleases(cluster, namespace);
    throw error;
  });
  const here = releases.filter((release) => release.namespace === namespace).map((release) => release.name);
  const elsewhere = releases.filter((release) => release.name === name && release.namespace !== namespace);
  const hint =
    elsewhere.length > 0
      ? `; there is one in ${listOf(
          elsewhere.map((release) => `"${release.namespace}"`),
          5,
        )}, so check -n.`
      : didYouMean(name, here) || (here.length > 0 ? `, which has ${listOf(here, 8)}.` : '; check -n.');
  const otherwise = alternative ? ` For a new release, ${alternative}` : '';
  return new CheckError(`there is no release "${name}" in namespace "${namespace}"${hint}${otherwise}`);
}
