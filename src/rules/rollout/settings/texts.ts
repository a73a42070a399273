// The text that a release hands to its programs. Any of it may be a secret, so messages name the place and never quote it.
import { predecessorOf } from '../../../analysis/removals';
import { hooksThatRun } from '../../../kubernetes/hooks';
import { dataOf, pathOfKey } from '../../../kubernetes/keyed-data';
import { chartTree } from '../../../model/chart';
import { type Resource, indexByKey, isCrd, keyOf, sameText } from '../../../model/resource';
import type { Release, Upgrade } from '../../../model/upgrade';
import { asString } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { type FieldPath, formatPath, scalarsOf, valueAt } from '../../../util/path';

export interface Text {
  readonly path: FieldPath;
  readonly text: string;
  /** For people, and the same on both sides wherever a list has it: `variable PORT`, `key app.ini`. */
  readonly place: string;
}

/** The objects that the upgrade adds or changes, hooks included, each with what it was. */
export const changedObjects = memoize((upgrade: Upgrade): { old?: Resource; new: Resource }[] => {
  const earlier = indexByKey([...upgrade.old.resources, ...upgrade.old.hooks]);
  return [...upgrade.new.resources, ...hooksThatRun(upgrade)]
    .filter((resource) => !isCrd(resource))
    .map((next) => ({ old: earlier.get(keyOf(next)) ?? predecessorOf(upgrade, next), new: next }))
    .filter((pair) => !pair.old || !sameText(pair.old, pair.new));
});

/** Every string of an object, with a Secret's decoded. */
export const textsOf = memoize((resource: Resource): Text[] => {
  const { kind, body } = resource;
  if (kind === 'Secret' || kind === 'ConfigMap') {
    return [...dataOf(resource)].map(([key, text]) => ({ path: pathOfKey(resource, key), text, place: `key ${key}` }));
  }
  return scalarsOf(body).flatMap(([path, text]) =>
    typeof text === 'string' ? [{ path, text, place: placeOf(resource, path) }] : [],
  );
});

export function placeOf({ body }: Resource, path: FieldPath): string {
  const variable = path.at(-3) === 'env' && asString(valueAt(body, [...path.slice(0, -1), 'name']));
  return variable && path.at(-1) === 'value'
    ? `variable ${variable}`
    : formatPath(path.filter((step) => typeof step === 'string'));
}

/** Whether the chart's author or the user wrote this very text, so that no template made it up. */
export function isWrittenOut({ chart, values }: Release, text: string): boolean {
  const files = (chart ? [...chartTree(chart)] : []).flatMap((one) =>
    [...one.files].filter(([name]) => !/\.md$/i.test(name)),
  );
  const holds = ([, bytes]: [string, Uint8Array]): boolean =>
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(text);
  return scalarsOf(values.merged).some(([, value]) => asString(value)?.includes(text)) || files.some(holds);
}
