// The two charts of `helm upgrade`: the new one with its dependencies, and the deployed one with its subcharts.
import { parse, resolve } from 'node:path';
import type { Chart } from '../model/chart';
import type { RemoteChart } from '../model/remote-chart';
import type { StoredRelease } from '../model/stored-release';
import { exists, isFolder } from '../sources/files';
import { loadChart, writeChart } from '../sources/helm/chart-files';
import { type Dependency, withDependencies } from '../sources/helm/dependencies';
import { type ChartReference, fetchChart } from '../sources/helm/fetch';
import { addedRepository } from '../sources/helm/logins';
import { ChartNotFound } from '../sources/helm/pull';
import { HelmRepositories } from '../sources/helm/repository';
import { uniqueBy } from '../util/collections';
import { CheckError, expectedOnly } from '../util/errors';
import { type JsonObject, asArray, objectsIn } from '../util/json';
import { isInRange } from '../util/version-range';
import { chartFileText, withFiles } from '../yaml/chart-values';
import { formatJsonAsYaml } from '../yaml/format';

/** `--dependency-update`: as in Helm, a folder that lacks a dependency gets them all anew. That happens in a copy. */
export async function withUpdatedDependencies(path: string, reference: ChartReference): Promise<string> {
  const { metadata, subcharts } = loadChart(path);
  const isThere = ({ name }: JsonObject): boolean => subcharts.some((subchart) => subchart.name === name);
  if (!isFolder(path) || objectsIn(metadata.dependencies).every(isThere)) return path;
  const folder = { tree: { root: parse(resolve(path)).root, label: '/' }, path: resolve(path) };
  const options = { fetch: dependencyFetcher(reference), versionOf: ({ range }: Dependency) => range, refresh: true };
  return writeChart(await withDependencies(folder, options));
}

/** The flags that sign in are for the chart's own repository, and go to no other. */
function dependencyFetcher({ pullFlags: all = [] }: ChartReference): (chart: RemoteChart) => Promise<string> {
  const repositories = new HelmRepositories();
  const pullFlags = all.filter((flag) => /^--(?:repository-|registry-|plain-http)/.test(flag));
  return ({ repository, name, version }) => {
    const added = /^(?:@|alias:)(.+)/.exec(repository)?.[1];
    const place = added ? { chart: `${added}/${name}` } : { chart: name, repo: repository };
    return fetchChart({ ...place, version, pullFlags }, repositories);
  };
}

/** The chart that is upgraded to. */
export interface NewChart {
  readonly reference: ChartReference;
  readonly path: string;
  /** The user lets its dependencies be fetched from wherever it names. */
  readonly fetchesDependencies: boolean;
}

/**
 * The deployed chart with the subcharts that Helm does not store, from where the new chart came from. Undefined when no
 * value needs it, or when it is not there. A repository that fails is an error.
 */
export async function findDeployedChart(release: StoredRelease, next: NewChart): Promise<string | undefined> {
  if (!mayHaveSubcharts(release, loadChart(next.path))) return undefined;
  try {
    return isFolder(next.path) ? await rebuilt(release, next) : await published(release, next);
  } catch (error) {
    if (error instanceof ChartNotFound) return undefined;
    const why = expectedOnly(error).message;
    throw new CheckError(
      `the deployed chart is needed for the values of its subcharts: ${why}. Give it with --old-chart`,
    );
  }
}

/** Helm records nothing of a subchart that is switched off, so the new chart's count too. */
function mayHaveSubcharts({ chart, config, manifest }: StoredRelease, next: Chart): boolean {
  const isSeen = asArray(chart.metadata.dependencies).length > 0 || /^# Source: [^/\n]+\/charts\//m.test(manifest);
  return Object.keys(config).length > 0 && chart.name === next.name && (isSeen || next.subcharts.length > 0);
}

/** An archive's address holds its version, and a repository is asked for one. */
async function published(release: StoredRelease, { reference, path }: NewChart): Promise<string | undefined> {
  const { name, version } = release.chart;
  const isLocal = path === reference.chart;
  const chart = /\.t(?:ar\.)?gz(?:\?|$)/.test(reference.chart)
    ? reference.chart.replaceAll(`${name}-${loadChart(path).version}`, `${name}-${version}`)
    : reference.chart.replace(/^(oci:\/\/.*\/[^/:@]+)[:@][^/]*$/, '$1');
  if (isLocal && !exists(chart)) return undefined;
  const found = await fetchChart({ ...reference, chart, version });
  return isDeployed(loadChart(found), release) ? found : undefined;
}

/** The release may come from a changed copy that kept the version. */
function isDeployed(chart: Chart, { chart: deployed, locked = [] }: StoredRelease): boolean {
  const templates = [...deployed.files.keys()].filter((file) => file.startsWith('templates/'));
  return (
    chart.name === deployed.name &&
    chart.version === deployed.version &&
    locked.every(({ name, version }) =>
      chart.subcharts.some((each) => each.name === name && isInRange(each.version, version)),
    ) &&
    templates.every((file) => chartFileText(chart, file) === chartFileText(deployed, file))
  );
}

/**
 * A folder keeps no earlier version, but the release holds the chart's own files and its lock, and the dependencies'
 * repositories keep the rest. Helm leaves a subchart that is switched off out of the record, and then the whole is unknown.
 */
async function rebuilt({ chart, locked = [] }: StoredRelease, next: NewChart): Promise<string | undefined> {
  const declared = objectsIn(chart.metadata.dependencies);
  if (locked.length === 0 || locked.length !== declared.length) return undefined;
  for (const { repository } of locked) if (!(await mayAsk(repository, next))) return undefined;

  const fetch = dependencyFetcher(next.reference);
  const archives = await Promise.all(uniqueBy(locked, ({ name, version }) => `${name} ${version}`).map(fetch));
  // The record has each alias in place of the name.
  const dependencies = declared.map((entry, index) => ({
    ...entry,
    name: locked[index]?.name,
    version: locked[index]?.version,
  }));
  const files = { 'Chart.yaml': formatJsonAsYaml({ ...chart.metadata, dependencies }) };
  return writeChart({ ...withFiles(chart, files), subcharts: archives.map((archive) => loadChart(archive)) });
}

/** The upgrade of a folder needs no network, so only a repository that the new chart names, and the user chose, is asked. */
async function mayAsk(repository: string, { path, reference, fetchesDependencies }: NewChart): Promise<boolean> {
  const isNamed = objectsIn(loadChart(path).metadata.dependencies).some((entry) => entry.repository === repository);
  if (!isNamed || !/^(?:https?|oci):/.test(repository)) return false;
  return fetchesDependencies || (await addedRepository(repository, reference.pullFlags)) !== undefined;
}
