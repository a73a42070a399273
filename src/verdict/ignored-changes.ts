import type { FieldChange, ObjectChange } from '../model/object-change';
import type { Target } from '../model/report';
import { coversPath, namesResource } from './waivers';

/** An entry of the config's `diff.ignore`. Without a `path`, it covers the whole object. */
export interface IgnoredChange {
  readonly resource?: string;
  readonly path?: string;
}

/** Folds the changes that the config does not want shown. They stay in the JSON report, and no finding is touched. */
export function withIgnoredFolded(target: Target, ignored: readonly IgnoredChange[]): Target {
  return { ...target, changes: target.changes?.map((change) => folded(change, ignored)) };
}

function folded(change: ObjectChange, ignored: readonly IgnoredChange[]): ObjectChange {
  const entries = ignored.filter(({ resource }) => resource === undefined || namesResource(resource, change.resource));
  if (entries.some(({ path }) => path === undefined)) return { ...change, folded: 'ignored' };
  const fold = (field: FieldChange): FieldChange =>
    entries.some(({ path }) => coversPath(path, field.path)) ? { ...field, folded: 'ignored' } : field;
  return { ...change, fields: change.fields?.map(fold) };
}
