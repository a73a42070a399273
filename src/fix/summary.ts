import type { FixSummary } from '../model/fix-summary';
import type { Results } from '../model/report';
import { locateValue } from '../model/values';
import { destinationOf, sourcesOf } from '../model/values-edit';
import { uniqueBy } from '../util/collections';
import { type FieldPath, formatPath } from '../util/path';
import { isWritten } from './changed-files';
import { newFlags } from './flags';
import { type FixPlan, sharesIn } from './plan';

export function summaryOf(plan: FixPlan, secrets: Results['secrets'] = []): FixSummary {
  const { values, holders, carried, declined } = plan;
  const changed = sharesIn(plan)
    .filter(isWritten)
    .map(({ holder: { kind, file, part }, edit }) => {
      const [path = destinationOf(edit) ?? []] = sourcesOf(edit);
      const line = kind === 'values' ? part.origin.lineOf?.(path) : locateValue(values, path)?.line;
      return { edit, location: { file: file.name, line } };
    });
  const leftFor =
    (why: string) =>
    (key: FieldPath): FixSummary['left'][number] => ({
      path: formatPath(key),
      why,
      location: locateValue(values, key),
    });
  const unproven = carried.stopped
    ? `the search stopped after ${carried.trials} trials`
    : 'no render showed a key that takes its place';
  const left = [...declined.flatMap(({ keys, why }) => keys.map(leftFor(why))), ...carried.left.map(leftFor(unproven))];
  return { changed, flags: newFlags(holders, sharesIn(plan), secrets), left: uniqueBy(left, ({ path }) => path) };
}

/** `summaries` are by the names of the targets. */
export function withSummaries<Found extends Results>(
  results: Found,
  summaries: ReadonlyMap<string, FixSummary>,
): Found {
  return { ...results, targets: results.targets.map((target) => ({ ...target, fix: summaries.get(target.name) })) };
}
