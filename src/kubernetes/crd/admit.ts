import { type JsonObject, asObject } from '../../util/json';
import { type FieldPath, startsWithPath, withValueAt } from '../../util/path';
import { minorOf } from '../version';
import { ruleViolations } from './cel/rules';
import { type Pruned, isUndeclared, pruneResource, withDefaults } from './coerce';
import { type CrdVersion, type Definition, storageVersion } from './definition';
import { type Field, fieldsIn, rootField } from './fields';
import { keywordViolations } from './validate';
import type { Violation } from './violation';

const FIRST_MINOR_WITH_CEL = 25;
const FIRST_MINOR_WITH_RATCHETING = 30;

/** One request to create or update a custom resource. */
export interface Write {
  readonly definition: Definition;
  readonly version: CrdVersion;
  readonly body: JsonObject;
  /** The object as it is stored; absent when it is created. */
  readonly stored?: JsonObject;
  readonly serverSide?: boolean;
  readonly kubeVersion: string;
}

export interface Admission {
  /** The object after defaulting and pruning. */
  readonly result: JsonObject;
  /** The fields that the version's schema lacks, and that the write loses. */
  readonly unknownFields: readonly FieldPath[];
  /** The fields that are accepted, and then lost because the storage version lacks them. */
  readonly unstoredFields: readonly FieldPath[];
  readonly violations: readonly Violation[];
}

/** What the API server does with a write: prune, default, validate. */
export function admit(write: Write): Admission {
  const { definition, version, serverSide = false } = write;
  const { value: result, dropped } = coerce(write.body, write, serverSide);
  const stored = write.stored && coerce(write.stored, write, false).value;
  const undeclared = new Set(serverSide ? dropped.filter((path) => isUndeclared(path, version.schema)) : []);
  const storage = storageVersion(definition);
  const losesInStorage = storage && storage !== version && definition.prunes && !definition.convertsByWebhook;
  return {
    result,
    unknownFields: dropped.filter((path) => !undeclared.has(path)),
    unstoredFields: losesInStorage ? pruneResource(result, storage.schema).dropped : [],
    violations: [
      ...[...undeclared].map((path): Violation => ({ kind: 'undeclared', path, problem: 'is not in the schema' })),
      ...violationsOf(rootField(result, version.schema, stored), write),
      ...(serverSide && stored ? unreadableFields(rootField(stored, version.schema)) : []),
    ],
  };
}

function coerce(body: JsonObject, { definition, version }: Write, keepNulls: boolean): Pruned<JsonObject> {
  const written = version.subresources.status ? withValueAt(body, ['status'], undefined) : body;
  const { value, dropped } = definition.prunes
    ? pruneResource(written, version.schema)
    : { value: written, dropped: [] };
  return { value: asObject(withDefaults(value, version.schema, keepNulls)), dropped };
}

function violationsOf(root: Field, { kubeVersion, serverSide }: Write): Violation[] {
  const minor = minorOf(kubeVersion);
  const fields = [...fieldsIn(root)];
  // Ratcheting: an update may leave a field as invalid as it was.
  const counts = (field: Field, { kind }: Violation): boolean =>
    !field.unchanged ||
    minor < FIRST_MINOR_WITH_RATCHETING ||
    kind === 'transition' ||
    (kind === 'duplicate' && serverSide === true);
  const check = (checked: Field[], find: (field: Field) => Iterable<Violation>): Violation[] =>
    checked.flatMap((field) => [...find(field)].filter((violation) => counts(field, violation)));

  const ofKeywords = check(fields, keywordViolations);
  if (minor < FIRST_MINOR_WITH_CEL) return ofKeywords;
  // A CEL rule relies on the types and the required fields below it.
  const misshapen = ofKeywords.filter(({ kind }) => kind === 'type' || kind === 'required');
  const wellShaped = fields.filter((field) => !misshapen.some(({ path }) => startsWithPath(path, field.path)));
  return [...ofKeywords, ...check(wellShaped, ruleViolations)];
}

/** Server-side apply reads the stored object by the new schema, and fails on a value of the wrong type even if it goes. */
function unreadableFields(stored: Field): Violation[] {
  return [...fieldsIn(stored)]
    .flatMap((field) => [...keywordViolations(field)])
    .filter(({ kind }) => kind === 'type')
    .map((violation) => ({ ...violation, problem: `${violation.problem} as it is in the stored object` }));
}
