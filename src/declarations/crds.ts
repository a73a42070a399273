// The CRDs of Flux 2.9 and Argo CD 3.5, for repos that do not hold their own. scripts/generate-gitops-crds.ts writes them.
import { type Resource, groupKindOf, groupOf, toResource } from '../model/resource';
import { type JsonObject, asString } from '../util/json';
import { lazy } from '../util/memoize';
import { valueAt } from '../util/path';
import generated from './crds.generated.json?raw';

const crdsByKind = lazy(() => {
  const { schemas, crds } = JSON.parse(generated) as Record<'schemas' | 'crds', JsonObject[]>;
  // An entry refers only to those before it.
  const linked = (entry: JsonObject): JsonObject =>
    JSON.parse(JSON.stringify(entry), (_, value: JsonObject | null) =>
      typeof value?.$ref === 'number' ? schemas[value.$ref] : value,
    ) as JsonObject;
  for (const [index, schema] of schemas.entries()) schemas[index] = linked(schema);
  const kindOf = ({ body }: Resource): string =>
    `${asString(valueAt(body, 'spec.names.kind'))}.${asString(valueAt(body, 'spec.group'))}`;
  return new Map(crds.flatMap((crd) => toResource(linked(crd)) ?? []).map((crd) => [kindOf(crd), crd]));
});

/** Argo's other projects share Argo CD's group. */
export function isControllerKind({ apiVersion, kind }: Pick<Resource, 'apiVersion' | 'kind'>): boolean {
  const group = groupOf(apiVersion);
  return group === 'argoproj.io' ? /^App/.test(kind) : group.endsWith('.fluxcd.io');
}

export function shippedCrdOf(object: Resource): Resource | undefined {
  return crdsByKind().get(groupKindOf(object));
}

export function shippedCrds(): Resource[] {
  return [...crdsByKind().values()];
}
