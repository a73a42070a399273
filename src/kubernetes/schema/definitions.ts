import { type ResourceRef, groupOf } from '../../model/resource';
import { lazy } from '../../util/memoize';
import { builtInApis, isBuiltInGroup } from '../discovery';
import { modelledAround } from '../version';
import later from './definitions-later.generated.txt?raw';
import fromServers from './definitions.generated.txt?raw';
import { isPlainScalar } from './pointers';
import { ANY, type Field, type ScalarType, type Shape, type StructShape } from './shape';

/** A field as scripts/api-model/schemas.ts writes it, once for each run of versions in which it stays the same. */
interface FieldFacts {
  readonly name: string;
  /** A scalar type, a definition, or either after `[]` for a list or `{}` for a map. */
  readonly type: string;
  readonly strategy?: string;
  readonly mergeKey?: string;
  readonly keys?: string[];
  readonly atomic?: boolean;
  readonly plain?: boolean;
  readonly values?: string[];
  readonly first?: number;
  readonly last?: number;
}

/** A definition that a later release changes stands in both files, and the later one has all of its fields. */
const lines = lazy(
  () => new Map((fromServers + later).split('\n').map((line) => line.split('\t') as [string, string])),
);
const knownFields = new Map<string, ReadonlyMap<string, Field>>();

/** The schema of a kind. For a custom resource that is its metadata alone; undefined for a built-in that is not served. */
export function shapeOfKind(ref: Pick<ResourceRef, 'apiVersion' | 'kind'>, minor: number): StructShape | undefined {
  const { apiVersion, kind } = ref;
  if (!isBuiltInGroup(groupOf(apiVersion))) return customResourceShape(minor);
  const line = lines().get(`${apiVersion} ${kind}`);
  const served = builtInApis(`1.${minor}`).some((api) => api.kind === kind && api.apiVersion === apiVersion);
  return line && served ? structOf({ name: '', type: JSON.parse(line) as string }, minor) : undefined;
}

function customResourceShape(minor: number): StructShape {
  const metadata = structOf({ name: 'metadata', type: 'meta.ObjectMeta' }, minor);
  const fields = new Map([['metadata', { shape: metadata, plain: true }]]);
  return { is: 'struct', name: 'CustomResource', fields: () => fields, atomic: false, open: true };
}

function structOf({ type, atomic = false, strategy }: FieldFacts, minor: number): StructShape {
  const patch = (['retainKeys', 'replace'] as const).find((name) => strategy?.includes(name));
  return { is: 'struct', name: type, fields: lazy(() => fieldsOf(type, minor)), atomic, patch };
}

function fieldsOf(definition: string, minor: number): ReadonlyMap<string, Field> {
  const key = `${definition} ${minor}`;
  const fields = knownFields.get(key) ?? readFields(definition, minor);
  knownFields.set(key, fields);
  return fields;
}

function readFields(definition: string, minor: number): Map<string, Field> {
  const all = JSON.parse(lines().get(definition) ?? '[]') as FieldFacts[];
  const current = modelledAround(minor).flatMap((modelled) =>
    all.filter(({ first = 0, last = Infinity }) => first <= modelled && modelled <= last),
  );
  // Older servers do not say which fields are plain, and leave out enums that they enforce.
  const newest = new Map(all.map((facts) => [facts.name, facts]));
  const plainNames = new Set(all.filter((facts) => facts.plain).map((facts) => facts.name));
  return new Map(
    current.map((facts) => {
      const plain = plainNames.has(facts.name) || isPlainScalar(definition, facts.name, facts.type);
      const values = facts.values ?? newest.get(facts.name)?.values;
      return [facts.name, { shape: shapeOf({ ...facts, values }, minor), plain }];
    }),
  );
}

function shapeOf(facts: FieldFacts, minor: number): Shape {
  const { type, keys, mergeKey, strategy, values, atomic = false } = facts;
  const item = (): Shape => shapeOf({ ...facts, type: type.slice(2) }, minor);
  if (type.startsWith('[]')) return { is: 'list', item: item(), keys, mergeKey, merges: !!strategy?.includes('merge') };
  if (type.startsWith('{}')) return { is: 'map', item: item(), atomic };
  if (type.includes('.')) return structOf(facts, minor);
  return type === 'any' ? ANY : { is: 'scalar', type: type as ScalarType, values };
}
