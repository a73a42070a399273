import { describeSurface } from '../deprecations/wording';
import { EACH_ITEM, EACH_KEY, formatField } from '../kubernetes/crd/compare/change';
import { isKubernetesType } from '../kubernetes/crd/compare/embedded';
import type { CrdVersion } from '../kubernetes/crd/definition';
import { type Schema, propertiesOf } from '../kubernetes/crd/schema';
import { isRole } from '../kubernetes/rbac/access';
import type { Resource } from '../model/resource';
import { asString, isObject, objectsIn, stringsIn } from '../util/json';
import { locate } from '../util/location';
import { memoize } from '../util/memoize';
import type { FieldPath } from '../util/path';
import { type Api, type ProjectContents, type Surface, surfaceKey } from './release';

/** Everything public in a release, by `surfaceKey`. */
export const surfacesOf = memoize((contents: ProjectContents): Map<string, Surface> => {
  const all = [
    ...contents.apis.flatMap(surfacesOfApi),
    ...contents.charts.flatMap((chart) => chart.keys),
    ...contents.charts.flatMap((chart) => (chart.objects ?? []).filter(isRole).flatMap(verbsOf)),
    ...(contents.code?.surfaces ?? []),
  ];
  return new Map(all.map((surface) => [surfaceKey(surface), surface]));
});

export function apiVersionOf({ definition }: Api, version: string): string {
  return definition.group ? `${definition.group}/${version}` : version;
}

function surfacesOfApi(api: Api): Surface[] {
  return api.definition.versions
    .filter(({ served }) => served)
    .flatMap((version): Surface[] => [
      {
        type: 'api',
        name: apiVersionOf(api, version.name),
        owner: api.definition.kind,
        description: version.deprecated ? `DEPRECATED: ${version.deprecationWarning ?? ''}` : undefined,
        locate: () => locate(api.originOf(version.name), version.path),
      },
      ...fieldsBelow(api, version, version.schema, [], version.schemaPath),
    ]);
}

/** What lies inside a copy of one of Kubernetes' own types is not the project's to promise. */
function* fieldsBelow(
  api: Api,
  version: CrdVersion,
  schema: Schema,
  field: readonly string[],
  path: FieldPath,
): Generator<Surface> {
  if (isKubernetesType(schema)) return;
  for (const [name, property] of propertiesOf(schema)) {
    const place = [...path, 'properties', name];
    yield {
      type: 'field',
      name: formatField([...field, name]),
      owner: api.definition.kind,
      apiVersion: apiVersionOf(api, version.name),
      description: asString(property.description),
      locate: () => locate(api.originOf(version.name), place),
    };
    yield* fieldsBelow(api, version, property, [...field, name], place);
  }
  const { items, additionalProperties: values } = schema;
  if (isObject(items)) yield* fieldsBelow(api, version, items, [...field, EACH_ITEM], [...path, 'items']);
  if (isObject(values))
    yield* fieldsBelow(api, version, values, [...field, EACH_KEY], [...path, 'additionalProperties']);
}

export function verbSurface(role: Resource, group: string, resource: string, verb: string): Surface {
  return {
    type: 'rbac-verb',
    name: verb,
    owner: group ? `${resource}.${group}` : resource,
    locate: () => locate(role.origin),
  };
}

function verbsOf(role: Resource): Surface[] {
  return objectsIn(role.body.rules).flatMap(({ apiGroups, resources, verbs }) =>
    stringsIn(apiGroups).flatMap((group) =>
      stringsIn(resources).flatMap((resource) =>
        stringsIn(verbs).map((verb) => verbSurface(role, group, resource, verb)),
      ),
    ),
  );
}

/** The start of a sentence: `spec.size of shop.example.com/v1 Cart`, `The flag --leader-elect`. */
export function describe({ type, name, owner, apiVersion }: Surface): string {
  if (type === 'field') return `${name} of ${[apiVersion, owner].filter(Boolean).join(' ')}`;
  const described = describeSurface({ surface: type, name }, owner);
  if (type === 'rbac-verb') return `${described} on ${owner}`;
  return type === 'metric-label' ? `${described} of ${owner}` : described;
}
