import { parseImage } from '../../../kubernetes/image';
import { type Part, containerPairs } from '../../../kubernetes/pods';
import { unique } from '../../../model/collections';
import { type Json, asString, stringsIn } from '../../../model/json';
import { type FieldPath, formatPath, scalarsOf, valueAt } from '../../../model/path';
import type { Release, Upgrade } from '../../../model/upgrade';
import { locateValue } from '../../../model/values';
import { listOf } from '../../../model/words';
import { parseYaml } from '../../../yaml/parse';
import type { Rule } from '../../rule';
import { workloadPairs } from './removals';

export const flagAheadOfImage: Rule = {
  id: 'flag-ahead-of-image',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A container gets new flags while you pin its old image',
  explanation:
    'The new chart passes the flags of the program version that it ships. If your values pin the old image, that ' +
    'program may exit on a flag that it does not know. A flag that replaces another is a warning, and one that is ' +
    'only added is a note.',
  example: 'The chart renames --config-path to --config-dir for 2.0, and your values pin tag 1.0.0.',
  remedy: "Drop the pin, or move it to the new chart's version in the same upgrade.",
  *check(upgrade) {
    const usersValues = [...scalarsOf(upgrade.new.values.merged)];
    const usersFlags = flagsIn(usersValues.flatMap(([, value]) => asString(value) ?? []));
    for (const workload of workloadPairs(upgrade)) {
      for (const { old, new: next } of containerPairs(workload.old, workload.new)) {
        const image = asString(next.value.image);
        if (!image || parseImage(image).tag !== parseImage(asString(old.value.image) ?? '').tag) continue;
        const [before, after] = [flagsOf(old), flagsOf(next)];
        const added = after.filter((flag) => !before.includes(flag) && !usersFlags.includes(flag));
        const dropped = before.filter((flag) => !after.includes(flag));
        const pin =
          added.length > 0 &&
          usersValues.find(([path, value]) => pins(value, image) && holdsBack(upgrade, path, image));
        if (!pin) continue;
        const instead = dropped.length > 0 ? ` in place of ${listOf(dropped, 5)}` : '';
        yield {
          resource: workload.new,
          path: [...next.path, 'args'],
          effect: dropped.length > 0 ? undefined : 'note',
          message: `Container ${asString(next.value.name)} now gets ${listOf(added, 5)}${instead}, while ${formatPath(pin[0])} in your values holds it at ${image}.`,
          fix: `Remove ${formatPath(pin[0])} from your values, or set it to a version that knows the new flags.`,
          location: locateValue(upgrade.new.values, pin[0]),
        };
      }
    }
  },
};

function flagsOf({ value }: Part): string[] {
  return flagsIn([...stringsIn(value.command), ...stringsIn(value.args)]);
}

/** Names only, as a flag's value may be a secret. */
function flagsIn(words: readonly string[]): string[] {
  return unique(words.flatMap((word) => word.match(/^-[a-z][\w.-]+(?==|$)|(?<=^|\s)--[a-z][\w.-]*/gi) ?? []));
}

/** Whether a value gives the image its version: as the tag, the digest, or the whole reference. */
function pins(value: Json | undefined, image: string): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  const { tag, digest } = parseImage(image);
  const text = String(value);
  if (tag === undefined && digest === undefined) return false;
  return (
    [tag, tag?.replace(/^v/, ''), digest, `${tag}@${digest}`].includes(text) ||
    (text.includes(':') && image.endsWith(text))
  );
}

/** Whether the chart moves on to another version than the pinned one, as far as its defaults tell. */
function holdsBack(upgrade: Upgrade, path: FieldPath, image: string): boolean {
  if (!path.some((step) => /image|tag|version|digest/i.test(String(step)))) return false;
  const [before, after] = [defaultVersion(upgrade.old, path), defaultVersion(upgrade.new, path)];
  return after === undefined || (after !== before && !pins(after, image));
}

function defaultVersion({ chart }: Release, path: FieldPath): Json | undefined {
  const defaults = parseYaml(new TextDecoder().decode(chart?.files.get('values.yaml')), 'values.yaml');
  return valueAt(defaults, path) || chart?.appVersion;
}
