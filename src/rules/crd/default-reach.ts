import { withDefaults } from '../../kubernetes/crd/coerce';
import { EACH_ITEM, EACH_KEY } from '../../kubernetes/crd/compare/change';
import type { CrdChange } from '../../kubernetes/crd/compare/definitions';
import { definitionOf, servedVersion } from '../../kubernetes/crd/definition';
import { versionOf } from '../../model/resource';
import { type Json, asArray, asObject, isObject, own } from '../../util/json';
import { type FieldPath, formatPath, valueAt, withValueAt } from '../../util/path';
import { formatYaml } from '../../yaml/format';
import type { Detection, Rule } from '../rule';
import { differencesOf } from './shipped';
import { type Instance, forEachInstance, usersFields } from './user-objects';

export const crdDefaultReachesObject: Rule = {
  id: 'crd-default-reaches-object',
  surface: 'crd',
  effect: 'breaking',
  title: 'A changed default reaches one of your objects',
  explanation:
    'The object leaves a field unset whose default the new CRD adds, changes or removes. A new default applies at once. An old one was stored with the object, which keeps it until it is replaced or created again.',
  example: 'Your HermesInstance does not set spec.shareProcessNamespace, whose default flips.',
  remedy: 'Set the field to the value that you want.',
  check: (upgrade) => forEachInstance(upgrade, reachedFields),
};

function* reachedFields({ object, shipped }: Instance): Generator<Detection> {
  if (!shipped.existing || shipped.unchanged) return;
  const changes = differencesOf(shipped).filter(
    ({ kind, version, field, before, after }) =>
      kind === 'default' &&
      version === versionOf(object.apiVersion) &&
      field?.[0] !== 'status' &&
      (before ?? '') !== (after ?? ''),
  );
  if (changes.length === 0) return;
  const isUsers = usersFields(object, shipped.existing);
  // A default also applies below a parent that is itself a default.
  const body = withDefaults(object.body, servedVersion(definitionOf(shipped.crd), object.apiVersion)?.schema ?? {});
  for (const change of changes) {
    for (const path of placesOf(body, change.field ?? [])) {
      if (!isUsers(path) || valueAt(object.body, path) === null) yield detectionOf(change, path);
    }
  }
}

/** The paths in `value` that a field of the schema stands for, where its parent exists. */
function placesOf(value: Json | undefined, [step, ...rest]: readonly string[], path: FieldPath = []): FieldPath[] {
  if (step === undefined) return [path];
  if (step === EACH_ITEM) return asArray(value).flatMap((item, index) => placesOf(item, rest, [...path, index]));
  const keys = step === EACH_KEY ? Object.keys(asObject(value)) : [step];
  return isObject(value) ? keys.flatMap((key) => placesOf(own(value, key), rest, [...path, key])) : [];
}

function detectionOf({ before, after }: CrdChange, path: FieldPath): Detection {
  const unset = `It leaves ${formatPath(path)} unset`;
  const change = { before, after };
  if (before == null) return { path, change, message: `${unset}, and gets the new default ${JSON.stringify(after)}.` };
  const becomes = after == null ? 'no value' : JSON.stringify(after);
  const snippet = path.every((step) => typeof step === 'string')
    ? `:\n${formatYaml(withValueAt({}, path, before)).trimEnd()}`
    : '.';
  return {
    path,
    change,
    message: `${unset}, which meant ${JSON.stringify(before)} and will mean ${becomes} once the object is replaced or created again.`,
    fix: `To keep today's behaviour, set it to the old default${snippet}`,
  };
}
