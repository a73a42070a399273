import { installsOfChart } from '../deprecations/installs';
import { namespaceResolver } from '../kubernetes/served-apis';
import type { DeprecationCatalog, Project } from '../model/catalog';
import type { NotChecked } from '../model/finding';
import { type Resource, annotationOf, groupKindOf, groupOf, isCrd } from '../model/resource';
import type { StoredRelease } from '../model/stored-release';
import { listOf } from '../model/words';
import type { Cluster, ServedApi } from '../sources/cluster/client';
import { ApiError, isForbidden } from '../sources/cluster/http';
import { readReleases } from '../sources/cluster/releases';
import { groupBy, uniqueBy } from '../util/collections';
import { CheckError } from '../util/errors';
import { objectsIn } from '../util/json';
import { valueAt } from '../util/path';
import { parseRendered } from '../yaml/rendered';
import type { Reading } from './inventory';

const NAMESPACES = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces', namespaced: false };

/** Where pod templates, values, queries and scripts are kept, whichever kinds the entries name. */
const HOLDERS = [
  ...['Deployment', 'DaemonSet', 'StatefulSet', 'Job', 'CronJob', 'Service', 'Ingress', 'PersistentVolume'],
  ...['StorageClass', 'ConfigMap', 'Role', 'ClusterRole', 'HelmRelease', 'Kustomization', 'OCIRepository'],
  ...['Application', 'ApplicationSet', 'PrometheusRule', 'ServiceMonitor', 'PodMonitor', 'GrafanaDashboard'],
];

/** Controllers write these in great numbers, or they hold secrets. */
const NEVER_LISTED = new Set([
  'Pod',
  'ReplicaSet',
  'ControllerRevision',
  'Event',
  'Lease',
  'ComponentStatus',
  'Secret',
]);

/** Reads a cluster's stored Helm releases, and its live objects of the kinds that can matter. All namespaces by default. */
export async function readClusterInventory(
  cluster: Cluster,
  catalog: DeprecationCatalog,
  namespace?: string,
): Promise<Reading & { releases: StoredRelease[] }> {
  const servedApis = await cluster.apis();
  const isInDoubt = namespace !== undefined && !(await confirmNamespace(cluster, namespace));
  const [stored, live] = await Promise.all([
    readReleases(cluster, namespace).catch((error: unknown) => [forbiddenOnly(error)]),
    readLive(cluster, apisToList(servedApis, catalog, namespace), namespace),
  ]);
  const releases = stored.flatMap((release) => (release instanceof CheckError ? [] : [release]));
  const seenIn = new Map(
    releases.flatMap((release) =>
      storedObjectsOf(release, servedApis).map((object) => [object, placeOf(release)] as const),
    ),
  );
  const names = new Set(releases.map((release) => `${release.namespace}/${release.name}`));
  // What a release wrote is judged from its record, which shows it as the chart spelt it.
  const isFromRelease = (object: Resource): boolean =>
    names.has(
      `${annotationOf(object, 'meta.helm.sh/release-namespace')}/${annotationOf(object, 'meta.helm.sh/release-name')}`,
    );
  const unreadable = stored.flatMap((release) => (release instanceof CheckError ? [release] : []));
  // Every namespace holds something, so an empty one that cannot be looked up is most likely misspelt.
  const mayNotExist = isInDoubt && stored.length + live.objects.length === 0;
  return {
    releases,
    inventory: {
      resources: [
        ...seenIn.keys(),
        ...live.objects.filter((object) => !isFromRelease(object) && !isControlled(object)),
      ],
      installs: releases.flatMap((release) =>
        installsOfChart(release.chart, [{ values: release.config, seenIn: `the values of ${placeOf(release)}` }]),
      ),
      charts: releases.map(({ chart }) => chart),
      seenIn,
      servedApis,
    },
    notChecked: [
      ...unreadable.map(({ message }) => ({ what: 'stored Helm releases', why: message })),
      ...live.notChecked,
      ...(mayNotExist
        ? [{ what: `namespace ${namespace}`, why: 'nothing is in it, and your rights do not show whether it exists' }]
        : []),
    ],
  };
}

/** It throws for a namespace that does not exist, and is false where the user may not ask. */
async function confirmNamespace(cluster: Cluster, name: string): Promise<boolean> {
  try {
    if (name && (await cluster.get(NAMESPACES, undefined, name))) return true;
  } catch (error) {
    if (isForbidden(error)) return false;
    throw error;
  }
  throw new CheckError(`the cluster has no namespace "${name}"`);
}

function apisToList(served: readonly ServedApi[], catalog: DeprecationCatalog, namespace?: string): ServedApi[] {
  const named = catalog
    .projects()
    .flatMap(({ entries, recognise }) => [
      ...entries.flatMap(({ kinds = [] }) => kinds),
      ...(recognise.objects ?? []).map(({ kind }) => kind),
    ]);
  const kinds = new Set([...HOLDERS, ...named]);
  const groups = new Set(catalog.projects().flatMap(wholeGroupsOf));
  const wanted = served.filter(
    (api) =>
      (kinds.has(api.kind) || groups.has(groupOf(api.apiVersion))) && api.listable && !NEVER_LISTED.has(api.kind),
  );
  return uniqueBy(wanted, groupKindOf).filter((api) => api.namespaced || namespace === undefined);
}

/** An API version or a field that names no kinds may be used by any kind of its group. */
function wholeGroupsOf({ entries, recognise }: Project): string[] {
  return entries.flatMap(({ surface, name, group, kinds }) => {
    if (kinds || (surface !== 'api' && surface !== 'field')) return [];
    return surface === 'api' ? [groupOf(name)] : (group ?? recognise.groups ?? []);
  });
}

async function readLive(
  cluster: Cluster,
  apis: readonly ServedApi[],
  namespace?: string,
): Promise<{ objects: Resource[]; notChecked: NotChecked[] }> {
  const lists = await Promise.all(
    apis.map(async (api) => {
      const labelSelector = api.kind === 'ConfigMap' ? 'owner!=helm' : undefined;
      const listed = await cluster
        .list(api, { namespace, labelSelector, metadataOnly: isCrd(api) })
        .catch(forbiddenOnly);
      return { kind: api.kind, listed };
    }),
  );
  const refused = lists.flatMap(({ kind, listed }) =>
    listed instanceof ApiError ? [{ kind, status: listed.status }] : [],
  );
  return {
    objects: lists.flatMap(({ listed }) => (listed instanceof ApiError ? [] : listed)),
    notChecked: [...groupBy(refused, ({ status }) => status)].map(([status, group]) => ({
      what: `live objects of kind ${listOf(group.map(({ kind }) => kind).sort(), 12)}`,
      why: status === 403 ? 'your rights forbid listing them' : `the cluster answered ${status}`,
      limit: status === 403 && refused.length < lists.length ? 'forbidden' : undefined,
    })),
  };
}

/** One kind that cannot be read leaves the others to check; a login that fails does not. */
function forbiddenOnly(error: unknown): ApiError {
  if (error instanceof ApiError && error.status !== 401) return error;
  throw error;
}

function isControlled({ body }: Resource): boolean {
  return objectsIn(valueAt(body, 'metadata.ownerReferences')).some(({ controller }) => controller === true);
}

function placeOf({ revision, namespace, name }: StoredRelease): string {
  return `revision ${revision} of the Helm release ${namespace}/${name}`;
}

export function storedObjectsOf({ manifest, hooks, namespace }: StoredRelease, apis: readonly ServedApi[]): Resource[] {
  const texts = [manifest, ...hooks.map((hook) => `# Source: ${hook.path}\n${hook.manifest}`)];
  return texts.flatMap(parseRendered).map(namespaceResolver(apis, namespace));
}
