import { NEWEST_SERVER_MINOR, OLDEST_MINOR } from '../../src/kubernetes/version';
import { groupBy } from '../../src/util/collections';
import { withLifetimes } from './snapshot';

/** Definitions that Go reads with code of their own. */
const SPECIAL_TYPES = { Quantity: 'quantity', IntOrString: 'intOrString', Time: 'time', MicroTime: 'time' };

/** One line a definition or kind: its name, a tab, and JSON. src/kubernetes/schema/definitions.ts reads it. */
export function schemasOf(snapshots) {
  const kinds = new Map(snapshots.flatMap(kindsOf));
  const fields = groupBy(withLifetimes(snapshots, fieldsOf), (field) => field.owner);
  const definitions = [...fields].map(([owner, list]) => [owner, list.map(compact)]);
  return [...kinds, ...definitions]
    .map(([name, value]) => `${name}\t${JSON.stringify(value)}\n`)
    .sort()
    .join('');
}

function compact({ first, last, ...field }) {
  return {
    ...field,
    owner: undefined,
    first: first === OLDEST_MINOR ? undefined : first,
    last: last === NEWEST_SERVER_MINOR ? undefined : last,
  };
}

function kindsOf({ definitions, apis }) {
  const served = new Set(apis.map(({ apiVersion, kind }) => `${apiVersion} ${kind}`));
  return Object.entries(definitions).flatMap(([id, definition]) =>
    (definition['x-kubernetes-group-version-kind'] ?? [])
      .map(({ group, version, kind }) => [`${group ? `${group}/` : ''}${version} ${kind}`, id])
      .filter(([kind]) => served.has(kind))
      .map(([kind]) => [kind, shortName(id)]),
  );
}

/** `core.Container`; a version other than v1 stays in the name. */
function shortName(id) {
  const [group, version, name] = id.split('.').slice(-3);
  return version === 'v1' ? `${group}.${name}` : `${group}.${version}.${name}`;
}

function fieldsOf({ definitions, version3 }) {
  return Object.entries(definitions)
    .filter(
      ([, { properties }]) => properties && !(properties.items && properties.metadata?.$ref?.endsWith('ListMeta')),
    )
    .flatMap(([id, { properties }]) =>
      Object.entries(properties).map(([name, property]) => ({
        owner: shortName(id),
        name,
        type: typeOf(property, definitions),
        ...mergeFacts(property, definitions),
        ...valueFacts(version3[id]?.properties?.[name]),
      })),
    );
}

function typeOf(property, definitions) {
  if (property.$ref) {
    const id = referenceOf(property);
    return SPECIAL_TYPES[id.split('.').at(-1)] ?? (definitions[id].properties ? shortName(id) : 'any');
  }
  if (property.type === 'array') return `[]${typeOf(property.items, definitions)}`;
  if (property.type === 'object') return `{}${typeOf(property.additionalProperties, definitions)}`;
  if (property.type === 'integer') return property.format;
  return property.format === 'byte' ? 'bytes' : property.type;
}

function referenceOf(property) {
  return property?.$ref?.split('/').at(-1);
}

function mergeFacts(property, definitions) {
  const mergeKey = property['x-kubernetes-patch-merge-key'];
  const strategy = property['x-kubernetes-patch-strategy'];
  // Where no list type is declared, server-side apply follows the patch strategy.
  const inferred = strategy?.includes('merge') ? (mergeKey ? 'map' : 'set') : 'atomic';
  const listType = property.type === 'array' ? (property['x-kubernetes-list-type'] ?? inferred) : 'atomic';
  const target = definitions[referenceOf(property.items ?? property)];
  const mapType = property['x-kubernetes-map-type'] ?? target?.['x-kubernetes-map-type'];
  return {
    strategy,
    mergeKey,
    keys: { map: property['x-kubernetes-list-map-keys'] ?? [mergeKey], set: [] }[listType],
    atomic: mapType === 'atomic' || undefined,
  };
}

function valueFacts(property) {
  // The generator writes Go's zero value as the default of a field that is no pointer.
  const plain = ['{}', '""', '0', 'false'].includes(JSON.stringify(property?.default));
  return { plain: plain || undefined, values: property?.enum ?? property?.items?.enum };
}
