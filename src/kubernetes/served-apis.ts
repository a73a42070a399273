import type { ApiResource, Query } from '../model/cluster';
import { type Resource, groupKindOf, groupOf, inNamespace, isCrd } from '../model/resource';
import { unique, uniqueBy } from '../util/collections';
import { asObject, asString, objectsIn } from '../util/json';
import { memoize } from '../util/memoize';
import { mayHaveAlias, parseYaml } from '../yaml/parse';
import { builtInApis, isBuiltInGroup } from './discovery';

/** Charts test for these to learn which platform they are on, so a test is no sign that the cluster has them. */
const PLATFORM_GROUPS = /(?:^|\.)(?:openshift\.io|gke\.io|cloud\.google\.com|cattle\.io)$/;

/** Discovery cannot list a group version without a kind. */
const SOME_KIND = 'Unnamed';

/** From `group/version` or `group/version/Kind`, the spelling of Helm's `--api-versions`. */
export function apiFromName(name: string): ApiResource {
  const [, apiVersion = name, kind = SOME_KIND] = /^(.+)\/([A-Z]\w*)$/.exec(name) ?? [];
  return guessedApi(apiVersion, kind);
}

export function namesOfApis(apis: readonly ApiResource[]): string[] {
  return unique(apis.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]));
}

/** A kind that no CRD in sight describes. Only its name hints at its plural and its scope. */
export function guessedApi(apiVersion: string, kind: string): ApiResource {
  const plural = `${kind
    .toLowerCase()
    .replace(/(?<![aeiou])y$/, 'ie')
    .replace(/(?<=s|x|ch|sh)$/, 'e')}s`;
  return { apiVersion, kind, plural, namespaced: !/^Cluster[A-Z]|Class$/.test(kind) };
}

export function isAddOn({ apiVersion }: Pick<ApiResource, 'apiVersion'>): boolean {
  return !isBuiltInGroup(groupOf(apiVersion));
}

/** The API that a query means. Undefined when the cluster does not serve it. */
export function apiForQuery(apis: readonly ApiResource[], { kind, apiVersion }: Query): ApiResource | undefined {
  const isMeant = (api: ApiResource): boolean =>
    apiVersion ? groupOf(api.apiVersion) === groupOf(apiVersion) : !isAddOn(api);
  return apis.find((api) => api.kind === kind && isMeant(api));
}

export function isPlatformApi({ apiVersion }: ApiResource): boolean {
  return PLATFORM_GROUPS.test(groupOf(apiVersion));
}

/** What the CRDs among `resources` define, a row for each served version. */
export function apisDefinedBy(resources: readonly Resource[]): ApiResource[] {
  return resources.filter(isCrd).flatMap(apisOfCrd);
}

const apisOfCrd = memoize((crd: Resource): ApiResource[] => {
  const spec = asObject(
    (crd.head && crd.text ? asObject(parseYaml(withoutSchemas(crd.text), crd.name)) : crd.body).spec,
  );
  const names = asObject(spec.names);
  const versions = objectsIn(spec.versions).filter((version) => version.served !== false);
  return (spec.versions ? versions.map((version) => version.name) : [spec.version]).map((version) => ({
    apiVersion: `${asString(spec.group)}/${asString(version)}`,
    kind: asString(names.kind) ?? '',
    plural: asString(names.plural) ?? '',
    namespaced: spec.scope !== 'Cluster',
  }));
});

/** Schemas are nearly all of a CRD's text, and discovery needs none of them. */
function withoutSchemas(text: string): string {
  const rest = cutSchemas(text);
  // An alias's anchor may have been in a schema.
  return mayHaveAlias(rest) ? text : rest;
}

function cutSchemas(text: string): string {
  const start = /^( +)openAPIV3Schema:[ \r]*$/m.exec(text);
  if (!start) return text;
  const rest = text.slice(start.index + start[0].length);
  const end = rest.search(new RegExp(`\\n(?!${start[1]} ) *[^\\s#]`));
  return text.slice(0, start.index) + (end < 0 ? '' : cutSchemas(rest.slice(end + 1)));
}

/** The first row for each kind and version wins. */
export function joinApis(...lists: readonly (readonly ApiResource[])[]): ApiResource[] {
  return uniqueBy(lists.flat(), ({ apiVersion, kind }) => `${apiVersion}/${kind}`);
}

/** Gives each namespaced object its namespace, by default the release's, and takes it from every other. */
export function namespaceResolver(apis: readonly ApiResource[], namespace: string): (resource: Resource) => Resource {
  // Kinds that have since been removed still need their scope, and an old server knows them.
  const known = [...builtInApis('1.21.0'), ...apis.toReversed()];
  const namespaced = new Map(known.map((api) => [groupKindOf(api), api.namespaced]));
  return (resource) => {
    const isNamespaced =
      namespaced.get(groupKindOf(resource)) ?? guessedApi(resource.apiVersion, resource.kind).namespaced;
    return inNamespace(resource, isNamespaced ? (resource.namespace ?? namespace) : undefined);
  };
}
