import type { CrdVersion } from '../../kubernetes/crd/definition';
import { PRESERVE_UNKNOWN, type Schema, deprecationOf, propertyOf } from '../../kubernetes/crd/schema';
import { groupOf, versionOf } from '../../model/resource';
import { groupBy } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, asString, isObject, stringsIn } from '../../util/json';
import { LIMITS } from '../../util/limits';
import { valueAt, withValueAt } from '../../util/path';
import { parseMap } from '../../yaml/documents';
import type { Api, TextFile } from '../release';

/** The kinds that JSON Schemas define. A schema without a fixed `apiVersion` and `kind` is named after its file. */
export function apisOfSchemas(files: readonly TextFile[]): Api[] {
  const versions = files.flatMap(({ file, text }) => {
    const { value, origin } = parseMap(text, file);
    const schema = inCrdDialect(value, file);
    const allowed = (field: string): string[] => stringsIn(propertyOf(schema, field)?.enum);
    const [kind = file] = allowed('kind');
    const apiVersions = allowed('apiVersion').length > 0 ? allowed('apiVersion') : [''];
    return apiVersions.map((apiVersion) => ({ apiVersion, kind, origin, schema, shared: apiVersions.length > 1 }));
  });
  return [...groupBy(versions, ({ apiVersion, kind }) => `${kind}.${groupOf(apiVersion)}`)].map(([name, all]) => {
    // A version's own file beats one that it shares with another.
    const ranked = all.toSorted((a, b) => Number(a.shared) - Number(b.shared));
    const byVersion = groupBy(ranked, ({ apiVersion }) => versionOf(apiVersion));
    return {
      originOf: (version = '') => (byVersion.get(version) ?? all)[0].origin,
      definition: {
        name,
        group: groupOf(all[0].apiVersion),
        kind: all[0].kind,
        versions: [...byVersion].map(([version, [{ schema }]]) => versionWith(version, schema)),
        shortNames: [],
        categories: [],
        prunes: true,
        convertsByWebhook: false,
      },
    };
  });
}

function versionWith(name: string, schema: Schema): CrdVersion {
  return {
    name,
    served: true,
    storage: false,
    deprecated: deprecationOf(schema) !== undefined,
    schema: withValueAt(schema, ['properties', 'apiVersion'], undefined),
    path: [],
    schemaPath: [],
    subresources: {},
    printerColumns: [],
    selectableFields: [],
  };
}

/** A JSON Schema in the keywords of a CRD, with its own references written out, so that one walker compares both. */
function inCrdDialect(root: JsonObject, file: string): Schema {
  let nodes = 0;
  const convert = (given: Json | undefined, entered: readonly string[]): Schema => {
    if (++nodes > LIMITS.expandedNodes)
      throw new CheckError(`its references expand past the limit of ${LIMITS.expandedNodes} nodes`, { file });
    const { $ref, ...beside } = asObject(given);
    if (typeof $ref === 'string' && entered.includes($ref)) return { [PRESERVE_UNKNOWN]: true };
    const target = typeof $ref === 'string' && $ref.startsWith('#') ? valueAt(root, stepsOf($ref)) : undefined;
    if (typeof $ref === 'string' && isObject(target)) return convert({ ...target, ...beside }, [...entered, $ref]);
    const entries = Object.entries(asObject(given)).flatMap(([keyword, value]): [string, Json | undefined][] =>
      keyword === '$defs' || keyword === 'definitions'
        ? []
        : [[keyword, withSubschemas(keyword, value, (child) => convert(child, entered))]],
    );
    return withCrdKeywords(Object.fromEntries(entries));
  };
  return convert(root, []);
}

function stepsOf(reference: string): string[] {
  return reference
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

const HOLDS_MAP = new Set(['properties', 'patternProperties', 'dependentSchemas']);
const HOLDS_SCHEMAS = new Set([
  'items',
  'prefixItems',
  'additionalProperties',
  'propertyNames',
  'contains',
  'allOf',
  'anyOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
]);

function withSubschemas(
  keyword: string,
  value: Json | undefined,
  convert: (schema: Json | undefined) => Schema,
): Json | undefined {
  if (HOLDS_MAP.has(keyword))
    return Object.fromEntries(Object.entries(asObject(value)).map(([name, child]) => [name, convert(child)]));
  if (!HOLDS_SCHEMAS.has(keyword)) return value;
  if (Array.isArray(value)) return value.map(convert);
  return isObject(value) ? convert(value) : value;
}

function withCrdKeywords({ const: only, ...schema }: Schema): Schema {
  const { exclusiveMinimum, exclusiveMaximum, type, deprecated, description, additionalProperties } = schema;
  return {
    ...schema,
    ...(only !== undefined && { enum: [only] }),
    ...(typeof exclusiveMinimum === 'number' && { minimum: exclusiveMinimum, exclusiveMinimum: true }),
    ...(typeof exclusiveMaximum === 'number' && { maximum: exclusiveMaximum, exclusiveMaximum: true }),
    ...(deprecated === true && !deprecationOf(schema) && { description: `Deprecated: ${asString(description) ?? ''}` }),
    ...(additionalProperties === undefined &&
      (type === undefined || [type].flat().includes('object')) && { [PRESERVE_UNKNOWN]: true }),
  };
}
