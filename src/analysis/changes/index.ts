// Every object's changes, for a reviewer to read. No verdict rests on them.
import { isRole } from '../../kubernetes/rbac/access';
import { minorOf } from '../../kubernetes/version';
import type { FieldChange, ObjectChange } from '../../model/object-change';
import { type Resource, indexByKey, refOf, sameText, withBody } from '../../model/resource';
import { REDACTED, isSecret } from '../../model/secrets';
import { type Upgrade, objectsOf } from '../../model/upgrade';
import { compareText, unique } from '../../util/collections';
import { formatPath, startsWithPath } from '../../util/path';
import { type Comparable, comparableOf } from './comparable';
import { type PlacedChange, changeAt, fieldChanges } from './fields';
import { foldOf, randomPathsOf } from './folding';
import { highlightsOf, permissionHighlights } from './highlights';

export function objectChangesOf(upgrade: Upgrade): ObjectChange[] {
  const [before, after] = [indexByKey(objectsOf(upgrade.old)), indexByKey(objectsOf(upgrade.new))];
  return unique([...after.keys(), ...before.keys()])
    .sort(compareText)
    .flatMap((key) => changeOf(before.get(key), after.get(key), upgrade) ?? []);
}

function changeOf(old: Resource | undefined, next: Resource | undefined, upgrade: Upgrade): ObjectChange | undefined {
  const resource = next ?? old;
  if (!resource || (old && next && sameText(old, next))) return undefined;
  const minor = minorOf(upgrade.cluster.kubeVersion);
  const [before, after] = [old && comparableOf(old, minor), next && comparableOf(next, minor)];
  const stored = (comparable?: Comparable): Resource | undefined =>
    comparable && withBody(resource, comparable.meaning);
  const highlights = highlightsOf(stored(before), stored(after));
  const described = {
    resource: refOf(resource),
    untracked: untrackedAs(resource, upgrade),
    highlights: highlights.length > 0 ? highlights : undefined,
  };
  if (!before || !after)
    return { ...described, action: next ? 'added' : 'removed', before: old?.body, after: next?.body };

  const isRegrouped = isRole(resource) && permissionHighlights(old, next).length === 0;
  const changes = fieldChanges(before, after).filter(({ steps }) => !(isRegrouped && steps[0] === 'rules'));
  const fields = [
    ...changes.map((change) => shown(change, resource, upgrade)),
    ...maskedRandomness(changes, resource, upgrade),
  ];
  return fields.length > 0 ? { ...described, action: 'changed', fields } : undefined;
}

function shown(change: PlacedChange, resource: Resource, upgrade: Upgrade): FieldChange {
  const { steps, ...field } = change;
  const folded = foldOf(change, resource, upgrade);
  if (!isSecret(resource) || steps[0] !== 'data') return { ...field, folded };
  return {
    ...field,
    before: field.op === 'add' ? undefined : REDACTED,
    after: field.op === 'remove' ? undefined : REDACTED,
  };
}

/** The new side holds the old values wherever its output is random, so those changes have no values to show. */
function maskedRandomness(changes: readonly PlacedChange[], resource: Resource, upgrade: Upgrade): FieldChange[] {
  return randomPathsOf(resource, upgrade)
    .filter((path) => !changes.some(({ steps }) => startsWithPath(steps, path) || startsWithPath(path, steps)))
    .map((steps) => {
      const { op, path, pointer, before, after } = changeAt({ steps, path: formatPath(steps) }, REDACTED, REDACTED);
      return { op, path, pointer, before, after, folded: 'random' };
    });
}

function untrackedAs(resource: Resource, { old, new: next }: Upgrade): ObjectChange['untracked'] {
  if ([old, next].some(({ hooks }) => hooks.includes(resource))) return 'hook';
  return [old, next].some(({ crds }) => crds.includes(resource)) ? 'crds' : undefined;
}
