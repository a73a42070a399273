import { withoutSlash } from '../../util/address';
import { CheckError } from '../../util/errors';
import { isValidRange } from '../../util/version-range';
import { exists } from '../files';
import { helmPull } from './pull';
import { HelmRepositories, pullFromAdded } from './repository';
import { verifyVersion } from './verify';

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

/**
 * The path of a chart on this machine. Every command's charts and dependencies come through here, and each archive is
 * held against what was asked for. `Sources` adds mirrors and the cache for the charts that a repo pins.
 */
export async function fetchChart(reference: ChartReference, repositories = new HelmRepositories()): Promise<string> {
  const { chart, version, repo, pullFlags: flags = [], env } = reference;
  if (!repo && exists(chart)) return chart;
  if (repo && !repo.startsWith('oci://'))
    return (await repositories.open(withoutSlash(repo), flags)).pull(chart, version);
  if (!repo && !chart.includes('://')) {
    if (/^[^./][^/]*\/.+(?<!\.tgz|\.ya?ml|\.json)$/.test(chart)) return pullFromAdded(chart, { version, flags, env });
    throw new CheckError('no such file or directory', { file: chart });
  }
  const address = repo ? `${withoutSlash(repo)}/${chart}` : chart;
  const archive = await helmPull(address, { version, flags, env }, (why) => `could not pull ${address}: ${why}`);
  // Helm ignores the version for an archive's own address.
  if (address.startsWith('oci://') && version && isValidRange(version)) verifyVersion(archive, version);
  return archive;
}
