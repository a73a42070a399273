// With no cluster to ask, a healthy one is assumed: it serves its version's APIs and the add-ons that either side needs.
import type { Chart } from '../model/chart';
import { crdGroupsOf, guardedCrdGroupsOf, traitsOf } from '../model/chart-traits';
import type { ApiResource } from '../model/cluster';
import { engineOf } from '../model/engine';
import { type Resource, groupKindOf, groupOf, withBody } from '../model/resource';
import { isSecret } from '../model/secrets';
import { mergeValues } from '../model/values';
import { isDefined } from '../util/collections';
import { type JsonObject, asObject, asString } from '../util/json';
import { builtInApis } from './discovery';
import { apply } from './engine/apply';
import { shapeOfKind } from './schema/definitions';
import { apiFromName, apisDefinedBy, guessedApi, isAddOn, isPlatformApi, joinApis } from './served-apis';
import { NEWEST_MINOR } from './version';

export function declaredApis(kubeVersion: string, apiVersions: readonly string[] = []): ApiResource[] {
  return joinApis(builtInApis(kubeVersion), apiVersions.map(apiFromName));
}

/** The add-ons that the charts' templates use or test for. */
export function addOnsMentionedBy(oldChart: Chart | undefined, newChart: Chart | undefined): ApiResource[] {
  const mentioned = [oldChart, newChart]
    .filter(isDefined)
    .flatMap((chart) => traitsOf(chart).mentionedApis.map(apiFromName));
  return mentioned.filter((api) => isAddOn(api) && !isPlatformApi(api));
}

/** The add-ons that some objects define, and those that they use where none defines the kind. */
export function addOnsAmong(objects: readonly Resource[]): ApiResource[] {
  return assumedApis([], [], [], objects);
}

/** Leaves out the APIs that only the new chart's own CRDs would bring. */
export function withoutComing(apis: readonly ApiResource[], oldChart?: Chart, newChart?: Chart): ApiResource[] {
  const oldGroups = oldChart ? crdGroupsOf(oldChart) : new Set();
  const newGroups = newChart ? crdGroupsOf(newChart) : new Set();
  const isComing = (group: string): boolean => newGroups.has(group) && !oldGroups.has(group);
  return apis.filter((api) => !isComing(groupOf(api.apiVersion)));
}

/** A chart that makes a CRD only where it is missing did make it at its install, so it was not served then. */
export function addOnsAtInstallOf(chart: Chart | undefined, addOns: readonly ApiResource[]): ApiResource[] {
  const guarded = chart && guardedCrdGroupsOf(chart);
  return addOns.filter((api) => !guarded?.has(groupOf(api.apiVersion)));
}

/** Every cluster has these. Charts read the uid of kube-system as the cluster's identity. */
export const SYSTEM_NAMESPACES: readonly Resource[] = ['default', 'kube-system', 'kube-public', 'kube-node-lease'].map(
  (name) => ({
    apiVersion: 'v1',
    kind: 'Namespace',
    name,
    body: { metadata: { name, uid: '00000000-0000-4000-8000-000000000000' } },
  }),
);

/** What the cluster serves before the upgrade, given every object of both releases and of the user. */
export function assumedApis(
  declared: readonly ApiResource[],
  old: readonly Resource[],
  next: readonly Resource[],
  objects: readonly Resource[],
): ApiResource[] {
  const installed = apisDefinedBy([...old, ...objects]);
  const defined = new Set([...installed, ...apisDefinedBy(next)].map(groupKindOf));
  const used = [...old, ...[...next, ...objects].filter((resource) => !defined.has(groupKindOf(resource)))];
  return joinApis(
    installed,
    declared,
    used.filter(isAddOn).map(({ apiVersion, kind }) => guessedApi(apiVersion, kind)),
  );
}

/** An object with the marks that Helm puts on what a release tracks. */
export function ownedBy(resource: Resource, releaseName: string, releaseNamespace: string): Resource {
  const metadata = {
    labels: { 'app.kubernetes.io/managed-by': 'Helm' },
    annotations: { 'meta.helm.sh/release-name': releaseName, 'meta.helm.sh/release-namespace': releaseNamespace },
  };
  return withBody(resource, mergeValues(resource.body, { metadata }));
}

/** Charts look these up to repeat what the cluster gave them: an address, a node port, a bound volume. */
const COMPLETED_BY_CLUSTER = new Set(['Service', 'PersistentVolumeClaim']);

function completed(resource: Resource): JsonObject {
  const groupKind = groupKindOf(resource);
  const shape = COMPLETED_BY_CLUSTER.has(groupKind) && shapeOfKind(resource, NEWEST_MINOR);
  if (!shape) return resource.body;
  const endpoint = { groupKind, shape, minor: NEWEST_MINOR, mayGrow: () => undefined };
  const { before } = apply({ manifest: resource.body, previous: resource.body, engine: engineOf('helm3'), endpoint });
  return { ...resource.body, ...before };
}

/** An object as `lookup` would find it once it has been applied. */
export function asInstalled(resource: Resource): JsonObject {
  const installed = mergeValues(completed(resource), { metadata: { namespace: resource.namespace } });
  if (!isSecret(resource)) return installed;
  const encoded = Object.entries(asObject(installed.stringData)).map(
    ([key, text]) => [key, Buffer.from(asString(text) ?? '').toString('base64')] as const,
  );
  return {
    type: 'Opaque',
    ...installed,
    stringData: undefined,
    data: { ...asObject(installed.data), ...Object.fromEntries(encoded) },
  };
}
