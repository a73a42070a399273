import type { HelmRelease, ReleaseNames } from './helm-release';

/** What Flux knows a release by, each under its name for people. One that is unknown or does not count is undefined. */
export type Installation = Readonly<Record<string, string | undefined>>;

export function installationOf(names: ReleaseNames, chartName: string | undefined): Installation {
  return {
    'release name': names.releaseName,
    'target namespace': names.namespace,
    'storage namespace': names.storageNamespace,
    'chart name': chartName,
  };
}

/** The installation that a HelmRelease asks for, given the name of its chart. */
export function wantedInstallation(release: HelmRelease, chartName: string | undefined): Installation {
  return installationOf(release.names, release.renamesChartInPlace ? undefined : chartName);
}

/** What differs between two installations. If anything does, Flux uninstalls the release and installs it again. */
export function reinstallCauses(before: Installation = {}, after: Installation = {}): string[] {
  return Object.keys(after).filter((key) => before[key] && after[key] && before[key] !== after[key]);
}
