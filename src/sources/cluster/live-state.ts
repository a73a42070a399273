import type { SecretsInPlay } from '../../analysis/secrets-in-play';
import { apiForQuery, apisDefinedBy, isAddOn } from '../../kubernetes/served-apis';
import { type ApiResource, type LiveState, type Query, isAnswered, queryKey } from '../../model/cluster';
import type { NotChecked } from '../../model/finding';
import { type Resource, annotationOf, groupKindOf, groupOf, indexByKey, isCrd, keyOf } from '../../model/resource';
import { isSecret } from '../../model/secrets';
import { type Release, objectsOf } from '../../model/upgrade';
import { isDefined, unique, uniqueBy } from '../../util/collections';
import { asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Cluster } from './client';
import { Reader } from './reader';

export interface LiveReading {
  live: LiveState;
  /** Objects in the release's namespaces that it does not own, and the instances of its CRDs anywhere. */
  userObjects: Resource[];
  notChecked: NotChecked[];
}

/** Controllers write these, in great numbers. */
const DERIVED_KINDS = new Set([
  'Event',
  'Event.events.k8s.io',
  'Endpoints',
  'EndpointSlice.discovery.k8s.io',
  'Lease.coordination.k8s.io',
  'ControllerRevision.apps',
  'ReplicaSet.apps',
  'Pod',
  'PodMetrics.metrics.k8s.io',
  'CSIStorageCapacity.storage.k8s.io',
]);

/** The server answers a request for any other name with an error. */
const READABLE_NAME = /^\w[\w.:-]*$/;

const RBAC = 'rbac.authorization.k8s.io';

/** Read whatever the release holds: who may do what, and whether a claim may grow. */
const CLUSTER_WIDE_KINDS = new Set([
  `ClusterRole.${RBAC}`,
  `ClusterRoleBinding.${RBAC}`,
  'StorageClass.storage.k8s.io',
]);

/** Reads what bears on an upgrade, a list for each kind and namespace. What the user's rights forbid is reported. */
export async function readLiveState(
  cluster: Cluster,
  releaseName: string,
  namespace: string,
  releases: readonly [Release, Release],
  { deletedAlong, secrets }: { deletedAlong?: ReadonlySet<string>; secrets?: SecretsInPlay } = {},
): Promise<LiveReading> {
  const named = releases.flatMap(objectsOf);
  const namedKinds = new Set(named.map(groupKindOf));
  const namespaces = unique([namespace, ...named.map((resource) => resource.namespace).filter(isDefined)]);
  const ownKinds = new Set(apisDefinedBy(named).map(groupKindOf));
  const reader = new Reader(cluster);

  const served = (await cluster.apis()).filter((api) => api.listable);
  // The version that the release writes comes first, since managers record their fields by version.
  const written = await Promise.all(
    uniqueBy(named.toReversed(), groupKindOf).map((resource) => cluster.apiFor(resource)),
  );
  const lists = uniqueBy([...written.filter(isDefined), ...served], groupKindOf).flatMap((api) => {
    const kind = groupKindOf(api);
    if (isCrd(api) || !api.listable) return [];
    if (isSecret(api)) return readSecrets(reader, api, namespaces, named.filter(isSecret), secrets);
    if (ownKinds.has(kind)) return [reader.listEverywhere(api, namespaces)];
    if (!api.namespaced) return namedKinds.has(kind) || CLUSTER_WIDE_KINDS.has(kind) ? [reader.list(api)] : [];
    return namedKinds.has(kind) || !DERIVED_KINDS.has(kind) ? namespaces.map((name) => reader.list(api, name)) : [];
  });
  // A list of all CRDs can run to tens of megabytes, so they are read by name.
  const crdNames = unique([
    ...named.filter(isCrd).map((crd) => crd.name),
    ...written
      .filter(isDefined)
      .filter(isAddOn)
      .map((api) => `${api.plural}.${groupOf(api.apiVersion)}`),
  ]);
  const crds = served
    .filter(isCrd)
    .slice(0, 1)
    .flatMap((api) => crdNames.map((name) => reader.get(api, name)));
  const inUse = new Set([namespace, ...releases[0].resources.map((resource) => resource.namespace)]);
  const newNamespaces = served
    .filter((api) => groupKindOf(api) === 'Namespace')
    .flatMap((api) => namespaces.filter((name) => !inUse.has(name)).map((name) => reader.get(api, name)));
  const objects = uniqueBy((await Promise.all([...lists, ...crds, ...newNamespaces])).flat(), keyOf).filter(
    (object) => !deletedAlong?.has(keyOf(object)),
  );

  const oldKeys = new Set(objectsOf(releases[0]).map(keyOf));
  const isUsers = (object: Resource): boolean => {
    if (oldKeys.has(keyOf(object)) || belongsTo(object, releaseName, namespace)) return false;
    if (ownKinds.has(groupKindOf(object))) return true;
    if (objectsIn(valueAt(object.body, 'metadata.ownerReferences')).some((owner) => owner.controller === true))
      return false;
    return object.namespace !== undefined || bindsRelease(object, oldKeys);
  };
  return {
    live: { objects: indexByKey(objects), unreadable: reader.unreadable, answered: reader.answered },
    userObjects: objects.filter(isUsers),
    notChecked: reader.notChecked(),
  };
}

/** Secrets are read by name. They are listed only to find the few that hold the address of a Service. */
function readSecrets(
  reader: Reader,
  api: ApiResource,
  namespaces: readonly string[],
  own: readonly Resource[],
  { referred, mayHoldAddress }: SecretsInPlay = { referred: [] },
): Promise<Resource[]>[] {
  const wanted = uniqueBy([...own, ...referred], ({ namespace, name }) => `${namespace}/${name}`);
  return [
    ...wanted.flatMap(({ namespace, name }) =>
      namespace && READABLE_NAME.test(name) ? [reader.get(api, name, namespace)] : [],
    ),
    ...(mayHoldAddress ? namespaces.map((namespace) => reader.list(api, namespace, mayHoldAddress)) : []),
  ];
}

/** Adds what the queries ask for, and has not been read. A kind that is known to be unreadable is not tried again. */
export async function readMore(
  cluster: Cluster,
  live: LiveState,
  queries: readonly Query[],
  deletedAlong?: ReadonlySet<string>,
): Promise<Omit<LiveReading, 'userObjects'>> {
  const apis = await cluster.apis();
  const open = queries
    .filter(({ name }) => name === undefined || READABLE_NAME.test(name))
    .flatMap((query) => {
      const api = apiForQuery(apis, query);
      return api && !live.unreadable.has(groupKindOf(api)) && !isAnswered(live, api, query) ? [{ ...query, api }] : [];
    });
  const reader = new Reader(cluster);
  const answers = await Promise.all(
    uniqueBy(open, ({ api, namespace, name }) => queryKey(api, namespace, name)).map(({ api, namespace, name }) =>
      name ? reader.get(api, name, namespace) : reader.list(api, namespace),
    ),
  );
  const read = answers.flat().filter((object) => !deletedAlong?.has(keyOf(object)));
  return {
    live: {
      ...live,
      objects: new Map([...indexByKey(read), ...live.objects]),
      answered: new Set([...live.answered, ...reader.answered]),
    },
    notChecked: reader.notChecked(),
  };
}

function belongsTo(object: Resource, releaseName: string, namespace: string): boolean {
  return (
    annotationOf(object, 'meta.helm.sh/release-name') === releaseName &&
    annotationOf(object, 'meta.helm.sh/release-namespace') === namespace
  );
}

/** Whether a ClusterRoleBinding names one of the release's roles or accounts. */
function bindsRelease({ body }: Resource, releaseKeys: ReadonlySet<string>): boolean {
  const role = `ClusterRole.${RBAC}//${asString(valueAt(body, 'roleRef.name'))}`;
  const accounts = objectsIn(body.subjects).map(({ kind, namespace, name }) =>
    [kind, namespace, name].map(asString).join('/'),
  );
  return [role, ...accounts].some((key) => releaseKeys.has(key));
}
