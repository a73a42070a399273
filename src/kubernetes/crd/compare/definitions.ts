import type { FieldPath } from '../../../util/path';
import { type CrdVersion, type Definition, servedVersion, storageVersion } from '../definition';
import { type KeywordChange, formatField } from './change';
import { compareSchemas } from './schemas';

/** One difference in meaning between two definitions of a kind. */
export interface CrdChange extends Omit<KeywordChange, 'kind' | 'what'> {
  readonly kind: KeywordChange['kind'] | 'unserved' | 'withdrawn' | 'setting';
  readonly version?: string;
  /** Set for a change to a schema. */
  readonly field?: readonly string[];
  /** "spec.size is removed". */
  readonly summary: string;
  /** Names the change within its kind: `v1:spec.size:maximum`. */
  readonly id: string;
  /** Its place in the new CRD. */
  readonly path: FieldPath;
}

export function compareDefinitions(before: Definition, after: Definition): CrdChange[] {
  const served = (definition: Definition): CrdVersion[] => definition.versions.filter((version) => version.served);
  const added = served(after).filter(({ name }) => !servedVersion(before, name));
  return [
    ...added.map(({ name, path }) => setting(name, `version ${name} is new`, path)),
    ...served(before).flatMap((version) => versionChanges(version, before, after)),
    ...listChanges('short name', before.shortNames, after.shortNames, ['spec', 'names', 'shortNames']),
    ...listChanges('category', before.categories, after.categories, ['spec', 'names', 'categories']),
    ...settingChanges(before, after),
  ];
}

function versionChanges(old: CrdVersion, before: Definition, after: Definition): CrdChange[] {
  const version = old.name;
  const now = servedVersion(after, version);
  if (!now) {
    const summary = `version ${version} is no longer served`;
    return [{ kind: 'unserved', impact: 'breaking', version, id: version, summary, path: ['spec', 'versions'] }];
  }
  const ofSchema = compareSchemas(old.schema, now.schema, before.prunes || after.prunes).map(
    ({ what, schemaPath, ...change }): CrdChange => ({
      ...change,
      summary: `${formatField(change.field)} ${what}`,
      id: [change.field.length > 0 ? formatField(change.field) : '.', change.keyword].filter(Boolean).join(':'),
      path: [...now.schemaPath, ...schemaPath],
    }),
  );
  const changes = [
    ...ofSchema,
    ...listChanges('subresource', Object.keys(old.subresources), Object.keys(now.subresources), now.path),
    ...listChanges('printer column', old.printerColumns, now.printerColumns, now.path),
    ...listChanges('selectable field', old.selectableFields, now.selectableFields, now.path),
  ];
  if (now.deprecated && !old.deprecated) {
    changes.push({
      kind: 'deprecated',
      impact: 'minor',
      id: 'deprecated',
      summary: 'the version is now deprecated',
      path: now.path,
    });
  }
  return changes.map((change) => ({ ...change, version, id: `${version}:${change.id}` }));
}

function listChanges(noun: string, before: readonly string[], after: readonly string[], path: FieldPath): CrdChange[] {
  const [added, removed] = [
    after.filter((name) => !before.includes(name)),
    before.filter((name) => !after.includes(name)),
  ];
  return [
    ...added.map((name) => setting(`${noun} ${name}`, `the ${noun} ${name} is new`, path)),
    ...removed.map((name): CrdChange => ({
      kind: 'withdrawn',
      impact: 'breaking',
      id: `${noun} ${name}`,
      summary: `the ${noun} ${name} is removed`,
      path,
    })),
  ];
}

function* settingChanges(before: Definition, after: Definition): Generator<CrdChange> {
  const storage = storageVersion(after);
  if (storage && storage.name !== storageVersion(before)?.name) {
    yield setting('storage', `objects are now stored as ${storage.name}`, storage.path);
  }
  if (after.prunes && !before.prunes) {
    const change = setting('preserveUnknownFields', 'fields that the schema does not list are now pruned', ['spec']);
    yield { ...change, kind: 'validation', impact: 'breaking' };
  }
  if (before.convertsByWebhook === after.convertsByWebhook) return;
  const summary = `the conversion webhook is ${after.convertsByWebhook ? 'new' : 'removed'}`;
  const change = setting('conversion', summary, ['spec', 'conversion']);
  const stillConverts = before.convertsByWebhook && after.versions.filter((version) => version.served).length > 1;
  yield stillConverts ? { ...change, kind: 'withdrawn', impact: 'breaking' } : change;
}

function setting(id: string, summary: string, path: FieldPath): CrdChange {
  return { kind: 'setting', impact: 'compatible', id, summary, path };
}
