import type { Resource } from '../../../model/resource';
import { isSecret } from '../../../model/secrets';
import { isEncrypted } from '../../../model/sops';
import type { Upgrade } from '../../../model/upgrade';
import { formatPath, scalarsOf, valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { type Text, changedObjects, textsOf } from './texts';

const encoded = (text: string): string => Buffer.from(text).toString('base64');

/** How the new text comes from the old. */
const GARBLINGS: readonly (readonly [string, (before: string, after: string) => boolean])[] = [
  ['is encoded in base64 once more than before', (before, after) => after === encoded(before)],
  ['is encoded in base64 once less than before', (before, after) => before === encoded(after)],
  [
    'gains quotation marks as part of its value',
    (before, after) => [`"${before}"`, `'${before}'`, encoded(JSON.stringify(before))].includes(after),
  ],
  [
    'gains a line break or a space as part of its value',
    (before, after) => !/\s/.test(before) && after !== before && after.trim() === before,
  ],
];

export const secretGarbled: Rule = {
  id: 'secret-garbled',
  surface: 'manifest',
  effect: 'regression',
  title: 'A Secret holds the same value in another form',
  explanation:
    'The value stays, and the chart now encodes it once more or once less, or wraps it in quotes or white space. The ' +
    'pods get other bytes, so the password no longer fits. A new key that gives them your value in base64 is a warning.',
  example: 'The Secret moves from data to stringData and keeps its b64enc.',
  remedy: 'Give the value in the form that the new chart expects, or bring a Secret of your own.',
  *check(upgrade) {
    for (const { old, new: resource } of changedObjects(upgrade)) {
      if (!isSecret(resource)) continue;
      const [had, has] = [old ? textsOf(old) : [], textsOf(resource)];
      const gone = had.filter(({ place }) => !has.some((one) => one.place === place));
      for (const { path, place, text } of has) {
        const same = had.filter((one) => one.place === place);
        const sources = (same.length > 0 ? same : gone).filter((one) => one.text !== '' && !isEncrypted(one.text));
        if (sources.length === 0) yield* encodedTwice(upgrade, resource, { path, place, text });
        for (const { text: before } of sources) {
          const [how] = GARBLINGS.find(([, isSo]) => isSo(before, text)) ?? [];
          if (!how || isUsersEdit(upgrade, text)) continue;
          const [key] =
            scalarsOf(upgrade.new.values.merged).find(([, value]) => value === before || value === text) ?? [];
          yield {
            resource,
            path,
            // In plain manifests, the edit may be the repair.
            effect: upgrade.new.chart ? undefined : 'breaking',
            message: `Its ${place} ${how}, so the pods get other bytes than they have now.`,
            fix: `Give ${key ? formatPath(key) : 'the value'} in the form that the new chart expects, or bring a Secret of your own.`,
          };
          break;
        }
      }
    }
  },
};

/** With no old value to compare, the program may expect base64. */
function* encodedTwice(
  { old, new: next }: Upgrade,
  resource: Resource,
  { path, place, text }: Text,
): Generator<Detection> {
  const [key] =
    scalarsOf(next.values.merged).find(([, value]) => typeof value === 'string' && value && encoded(value) === text) ??
    [];
  if (!key || old.resources.filter(isSecret).some((one) => textsOf(one).some((had) => had.text === text))) return;
  yield {
    resource,
    path,
    effect: 'breaking',
    message: `Its ${place} is encoded twice, so the pods get ${formatPath(key)} in base64 and not as you wrote it.`,
    fix: 'Unless the program expects base64, bring a Secret of your own.',
  };
}

function isUsersEdit({ old, new: next }: Upgrade, text: string): boolean {
  return scalarsOf(next.values.merged).some(
    ([path, value]) =>
      value === text && valueAt(old.values.merged, path) !== undefined && valueAt(old.values.merged, path) !== text,
  );
}
