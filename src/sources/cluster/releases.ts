import { gunzipSync } from 'node:zlib';
import type { Chart } from '../../model/chart';
import type { ApiResource } from '../../model/cluster';
import { type Resource, labelOf } from '../../model/resource';
import type { ReleaseHistory, StoredRelease } from '../../model/stored-release';
import { listOf } from '../../model/words';
import { groupBy, uniqueBy } from '../../util/collections';
import { CheckError, expectedOnly } from '../../util/errors';
import { type Json, type JsonObject, asObject, asString, objectsIn } from '../../util/json';
import { LIMITS } from '../../util/limits';
import { valueAt } from '../../util/path';
import { formatJsonAsYaml } from '../../yaml/format';
import type { Cluster } from './client';

/** Where `$HELM_DRIVER` has Helm keep its records. */
function storageApi(): ApiResource {
  const driver = process.env.HELM_DRIVER || 'secret';
  if (/^secrets?$/.test(driver)) return { apiVersion: 'v1', kind: 'Secret', plural: 'secrets', namespaced: true };
  if (/^configmaps?$/.test(driver))
    return { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps', namespaced: true };
  throw new CheckError(`releases stored with HELM_DRIVER=${driver} cannot be read; only secret and configmap can`);
}

/** Undefined when Helm has no record of the release. `namespace` is where the records are stored. */
export async function readHistory(
  cluster: Cluster,
  name: string,
  namespace: string,
): Promise<ReleaseHistory | undefined> {
  const [newest, ...older] = await recordsOf(cluster, name, namespace);
  if (!newest) return undefined;
  const deployed =
    statusOf(newest) === 'deployed' ? undefined : older.find((record) => statusOf(record) === 'deployed');
  const [latest, baseline] = await Promise.all([
    readRecord(cluster, newest),
    deployed && readRecord(cluster, deployed),
  ]);
  return { newest: latest, baseline: baseline ?? latest };
}

/** The newest revision and the one to go back to, by default the one before it. Undefined when there is no such release. */
export async function readRollback(
  cluster: Cluster,
  name: string,
  namespace: string,
  revision?: number,
): Promise<{ newest: StoredRelease; target: StoredRelease } | undefined> {
  const records = await recordsOf(cluster, name, namespace);
  if (!records[0]) return undefined;
  const revisions = records.map((record) => Number(labelOf(record, 'version')));
  const wanted = revision ?? Math.max(...revisions) - 1;
  const record = records[revisions.indexOf(wanted)];
  if (!record) {
    const lack = revision === undefined ? 'no revision before the newest' : `no revision ${revision}`;
    throw new CheckError(`release "${name}" has ${lack}; Helm has stored ${listOf(revisions.map(String), 10)}`);
  }
  const [newest, target] = await Promise.all([readRecord(cluster, records[0]), readRecord(cluster, record)]);
  return { newest, target };
}

async function recordsOf(cluster: Cluster, name: string, namespace: string): Promise<Resource[]> {
  const labelSelector = `owner=helm,name=${name}`;
  return newestFirst(await cluster.list(storageApi(), { namespace, labelSelector, metadataOnly: true }));
}

/** The revision that each release would be upgraded from, or why it cannot be read. All namespaces by default. */
export async function readReleases(cluster: Cluster, namespace?: string): Promise<(StoredRelease | CheckError)[]> {
  const records = newestFirst(
    await cluster.list(storageApi(), { namespace, labelSelector: 'owner=helm', metadataOnly: true }),
  );
  const histories = groupBy(records, (record) => `${record.namespace}/${labelOf(record, 'name')}`);
  const baselines = [...histories.values()]
    .filter(([newest]) => statusOf(newest) !== 'uninstalled')
    .map((history) => history.find((record) => statusOf(record) === 'deployed') ?? history[0]);
  return Promise.all(baselines.map((record) => readRecord(cluster, record).catch(expectedOnly)));
}

/** The releases that Helm has records of. All namespaces by default. */
export async function listReleases(
  cluster: Cluster,
  namespace?: string,
): Promise<{ name: string; namespace: string }[]> {
  const records = await cluster.list(storageApi(), { namespace, labelSelector: 'owner=helm', metadataOnly: true });
  const releases = records.map((record) => ({
    name: labelOf(record, 'name') ?? '',
    namespace: record.namespace ?? '',
  }));
  return uniqueBy(releases, (release) => `${release.namespace}/${release.name}`);
}

function newestFirst(records: readonly Resource[]): Resource[] {
  return records.toSorted((a, b) => Number(labelOf(b, 'version')) - Number(labelOf(a, 'version')));
}

function statusOf(record: Resource): string | undefined {
  return labelOf(record, 'status');
}

async function readRecord(cluster: Cluster, { kind, namespace, name }: Resource): Promise<StoredRelease> {
  const data = asString(valueAt((await cluster.get(storageApi(), namespace, name))?.body, 'data.release')) ?? '';
  const record = decodeRecord(kind === 'Secret' ? Buffer.from(data, 'base64').toString() : data);
  if (!record?.chart || typeof record.version !== 'number')
    throw new CheckError(`the release record ${namespace}/${name} is corrupt`);
  return {
    name: asString(record.name) ?? '',
    namespace: asString(record.namespace) ?? '',
    revision: record.version,
    status: asString(valueAt(record, 'info.status')) ?? 'unknown',
    chart: storedChart(asObject(record.chart)),
    locked: objectsIn(valueAt(record, 'chart.lock.dependencies')).map(({ repository, name, version }) => ({
      repository: asString(repository) ?? '',
      name: asString(name) ?? '',
      version: asString(version) ?? '',
    })),
    config: asObject(record.config),
    manifest: asString(record.manifest) ?? '',
    hooks: objectsIn(record.hooks).map((hook) => ({
      path: asString(hook.path) ?? '',
      manifest: asString(hook.manifest) ?? '',
    })),
    serverSide: record.apply_method === 'ssa',
  };
}

function decodeRecord(encoded: string): JsonObject | undefined {
  try {
    const json = gunzipSync(Buffer.from(encoded, 'base64'), { maxOutputLength: LIMITS.programOutputBytes });
    return asObject(JSON.parse(json.toString()) as Json);
  } catch {
    return undefined;
  }
}

function storedChart({ metadata: storedMetadata, values, schema, templates, files }: JsonObject): Chart {
  const metadata = asObject(storedMetadata);
  const decoded = (data: Json | undefined): Buffer => Buffer.from(asString(data) ?? '', 'base64');
  const entries = [...objectsIn(templates), ...objectsIn(files)].map(
    ({ name, data }) => [asString(name) ?? '', decoded(data)] as const,
  );
  return {
    name: asString(metadata.name) ?? '',
    version: asString(metadata.version) ?? '',
    appVersion: asString(metadata.appVersion),
    metadata,
    files: new Map([
      ...entries.filter(([name]) => !name.startsWith('requirements.')),
      // Helm would refuse to render a chart that declares subcharts and lacks them.
      ['Chart.yaml', Buffer.from(JSON.stringify({ ...metadata, dependencies: undefined }))],
      ['values.yaml', Buffer.from(formatJsonAsYaml(asObject(values)))],
      ...(schema ? [['values.schema.json', decoded(schema)] as const] : []),
    ]),
    subcharts: [],
  };
}
