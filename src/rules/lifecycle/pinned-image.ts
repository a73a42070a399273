import { workloadPairs } from '../../analysis/removals';
import { parseImage } from '../../kubernetes/image';
import { type Part, containerPairs } from '../../kubernetes/pods';
import type { Chart } from '../../model/chart';
import type { Upgrade } from '../../model/upgrade';
import { locateValue, mergeValues } from '../../model/values';
import { listOf } from '../../model/words';
import { unique } from '../../util/collections';
import { type Json, asString, stringsIn } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, formatPath, scalarsOf, valueAt } from '../../util/path';
import { defaultsOf } from '../../yaml/chart-values';
import type { Rule } from '../rule';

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
    for (const workload of workloadPairs(upgrade)) {
      for (const { old, new: next } of containerPairs(workload.old, workload.new)) {
        const image = asString(next.value.image) ?? '';
        if (parseImage(image).tag !== parseImage(asString(old.value.image) ?? '').tag) continue;
        const [before, after] = [flagsOf(old), flagsOf(next)];
        const added = after.filter((flag) => !before.includes(flag) && !usersFlagsOf(upgrade).includes(flag));
        const dropped = before.filter((flag) => !after.includes(flag));
        const pin = added.length > 0 ? pinOf(upgrade, image) : undefined;
        if (!pin) continue;
        const flags = listOf(added) + (dropped.length > 0 ? ` in place of ${listOf(dropped)}` : '');
        yield {
          resource: workload.new,
          path: [...next.path, 'args'],
          effect: dropped.length > 0 ? undefined : 'note',
          message: `Container ${asString(next.value.name)} now gets ${flags}, while ${formatPath(pin)} holds it at ${image}.`,
          fix: `Set ${formatPath(pin)} to a version that knows the new flags, such as the new chart's default.`,
          location: locateValue(upgrade.new.values, pin),
        };
      }
    }
  },
};

const usersFlagsOf = memoize(({ new: next }: Upgrade) =>
  flagsIn(scalarsOf(next.values.merged).flatMap(([, value]) => asString(value) ?? [])),
);

function flagsOf({ value }: Part): string[] {
  return flagsIn([...stringsIn(value.command), ...stringsIn(value.args)]);
}

/** Names only, as a flag's value may be a secret. */
function flagsIn(words: readonly string[]): string[] {
  return unique(words.flatMap((word) => word.match(/^-[a-z][\w.-]+(?==|$)|(?<=^|\s)--[a-z][\w.-]*/gi) ?? []));
}

/** The values key that keeps an image at its version while the chart's default moves on. */
function pinOf({ old, new: next, evidence }: Upgrade, image: string): FieldPath | undefined {
  const reused = evidence.reusesOldDefaults && old.chart ? defaultsOf(old.chart) : {};
  return scalarsOf(mergeValues(reused, next.values.merged)).find(([path, value]) => {
    if (!givesVersion(value, image) || !path.some((step) => /image|tag|version|digest/i.test(String(step))))
      return false;
    const [before, after] = [defaultVersion(old.chart, path), defaultVersion(next.chart, path)];
    return after === undefined || (after !== before && !givesVersion(after, image));
  })?.[0];
}

/** As the image's tag, its digest, or the whole reference. */
function givesVersion(value: Json, image: string): boolean {
  if (typeof value !== 'string' && typeof value !== 'number') return false;
  const { tag, digest } = parseImage(image);
  const text = String(value);
  const spellings = [tag, tag?.replace(/^v/, ''), digest, `${tag}@${digest}`];
  return spellings.includes(text) || (text.includes(':') && image.endsWith(text));
}

/** An empty default stands for the chart's appVersion. */
function defaultVersion(chart: Chart | undefined, path: FieldPath): Json | undefined {
  if (!chart) return undefined;
  const subchart = chart.subcharts.find(({ name }) => name === path[0]);
  return valueAt(defaultsOf(chart), path) || (subchart ? defaultVersion(subchart, path.slice(1)) : chart.appVersion);
}
