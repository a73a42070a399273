// A CRD's changes as the fields that they concern, since its text runs to thousands of lines.
import type { FieldChange } from '../../model/object-change';
import { counted } from '../../model/words';
import { groupBy } from '../../util/collections';
import { type Json, asObject, asString, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';

const SCHEMA_PATH = /^spec\.versions\[name=([^\]]*)\]\.schema\.openAPIV3Schema/;
/** What can break an object comes first. */
const SIGNS = { remove: '-', replace: '~', add: '+' };
const LONGEST_VALUE = 80;

export function isInSchema({ path }: FieldChange): boolean {
  return SCHEMA_PATH.test(path);
}

export function schemaHunks(changes: readonly FieldChange[]): string[][] {
  // A schema repeats a type wherever it is used, and so its changes.
  const identityOf = ({ pointer, before, after }: FieldChange): string =>
    JSON.stringify([pointer.split('/').at(-1), before, after]);
  return [...groupBy(changes, ({ path }) => SCHEMA_PATH.exec(path)?.[1])].map(([version, here]) => [
    `@ the schema of ${version}`,
    ...Object.keys(SIGNS).flatMap((sign) =>
      [
        ...groupBy(
          here.filter(({ op }) => op === sign),
          identityOf,
        ).values(),
      ].map(schemaLine),
    ),
  ]);
}

/** `+ spec.ports[].name`, or `~ spec.size.maximum: 3 → 5 (also in 2 other places)`. */
function schemaLine(alike: [FieldChange, ...FieldChange[]]): string {
  const { op, path, before, after } = alike.reduce((nearest, change) =>
    change.path.length < nearest.path.length ? change : nearest,
  );
  const field = path
    .replace(SCHEMA_PATH, '')
    .replace(/\.items(?=\.)/g, '[]')
    .replace(/\.properties(?=[.[])/g, '')
    .replace(/^\./, '');
  const values = [before, after].filter((value) => value !== undefined).map((value) => JSON.stringify(value));
  const isBrief = values.every((value) => value.length <= LONGEST_VALUE && !value.startsWith('{'));
  const others = alike.length > 1 ? ` (also in ${counted(alike.length - 1, 'other place')})` : '';
  return `${SIGNS[op]} ${field}${isBrief ? `: ${values.join(' → ')}` : ''}${others}`;
}

/** A version that comes or goes would bring its whole schema along. */
export function withoutSchemas(field: FieldChange): FieldChange {
  const outline = (value: Json | undefined): Json | undefined =>
    asObject(value).schema ? { ...asObject(value), schema: undefined } : value;
  return { ...field, before: outline(field.before), after: outline(field.after) };
}

export function outlineOfCrd(crd: Json): Json {
  const versions = objectsIn(valueAt(crd, 'spec.versions')).flatMap(({ name }) => asString(name) ?? []);
  return { kind: valueAt(crd, 'spec.names.kind'), scope: valueAt(crd, 'spec.scope'), versions: versions.join(', ') };
}
