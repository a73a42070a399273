import { type Resource, versionOf } from '../../model/resource';
import { type JsonObject, asObject, asString, isObject, objectsIn, stringsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, valueAt } from '../../util/path';
import { PRESERVE_UNKNOWN, type Schema } from './schema';

export interface CrdVersion {
  readonly name: string;
  readonly served: boolean;
  readonly storage: boolean;
  readonly deprecated: boolean;
  readonly deprecationWarning?: string;
  readonly schema: Schema;
  /** Where the version and its schema are in the CRD. */
  readonly path: FieldPath;
  readonly schemaPath: FieldPath;
  readonly subresources: JsonObject;
  readonly printerColumns: readonly string[];
  readonly selectableFields: readonly string[];
}

/** A CustomResourceDefinition, whichever API version it is written in. */
export interface Definition {
  readonly name: string;
  readonly group: string;
  readonly kind: string;
  readonly shortNames: readonly string[];
  readonly categories: readonly string[];
  readonly versions: readonly CrdVersion[];
  /** False for a CRD that keeps every unknown field, as those of `v1beta1` do by default. */
  readonly prunes: boolean;
  readonly convertsByWebhook: boolean;
}

export const definitionOf = memoize((crd: Resource): Definition => {
  const spec = asObject(crd.body.spec);
  const names = asObject(spec.names);
  const listed = objectsIn(spec.versions);
  const versions = listed.length === 0 && spec.version ? [{ name: spec.version, served: true, storage: true }] : listed;
  return {
    name: crd.name,
    group: asString(spec.group) ?? '',
    kind: asString(names.kind) ?? '',
    shortNames: stringsIn(names.shortNames),
    categories: stringsIn(names.categories),
    versions: versions.map((version, index) => readVersion(version, index, spec)),
    prunes: !(spec.preserveUnknownFields ?? versionOf(crd.apiVersion) === 'v1beta1'),
    convertsByWebhook: valueAt(spec, 'conversion.strategy') === 'Webhook',
  };
});

/** `v1beta1` lets the versions share what the top of `spec` says. */
function readVersion(version: JsonObject, index: number, spec: JsonObject): CrdVersion {
  const path = ['spec', 'versions', index];
  const schema = valueAt(version.schema ?? spec.validation, 'openAPIV3Schema');
  const columns = objectsIn(version.additionalPrinterColumns ?? spec.additionalPrinterColumns);
  return {
    name: asString(version.name) ?? '',
    served: version.served === true,
    storage: version.storage === true,
    deprecated: version.deprecated === true,
    deprecationWarning: asString(version.deprecationWarning),
    schema: isObject(schema) ? schema : { type: 'object', [PRESERVE_UNKNOWN]: true },
    path,
    schemaPath: version.schema ? [...path, 'schema', 'openAPIV3Schema'] : ['spec', 'validation', 'openAPIV3Schema'],
    subresources: asObject(version.subresources ?? spec.subresources),
    printerColumns: columns.flatMap((column) => asString(column.name) ?? []),
    selectableFields: objectsIn(version.selectableFields).flatMap((field) => asString(field.jsonPath) ?? []),
  };
}

/** `version` is a name such as `v1`, or a whole `apiVersion`. */
export function servedVersion(definition: Definition, version: string): CrdVersion | undefined {
  return definition.versions.find(({ name, served }) => served && name === versionOf(version));
}

export function storageVersion(definition: Definition): CrdVersion | undefined {
  return definition.versions.find((version) => version.storage);
}
