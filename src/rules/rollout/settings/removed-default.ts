import { valuesOf } from '../../../analysis/values-keys';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { locateValue } from '../../../model/values';
import { groupBy } from '../../../util/collections';
import { type Json, asString, isObject, objectsIn, own } from '../../../util/json';
import { type FieldPath, formatPath, scalarsOf } from '../../../util/path';
import type { Rule } from '../../rule';
import { changedObjects, textsOf } from './texts';

export const namesRemovedDefault: Rule = {
  id: 'values-name-removed-default',
  surface: 'values',
  effect: 'regression',
  title: 'Your configuration names something that only the old defaults defined',
  explanation:
    'A chart merges your configuration with its own. When a section leaves the defaults, a name of yours that points at ' +
    'it points at nothing, and most programs then refuse to start. It is a warning where your key is not named like ' +
    'the section, so that the match may be chance.',
  example: 'Your pipeline lists the exporter logging, which the defaults replace with debug.',
  remedy: 'Define the section in your own values, or use the one that took its place.',
  *check(upgrade) {
    const { old, new: next } = upgrade;
    if (!old.chart || !next.chart) return;
    const removed = groupBy(removedSections(valuesOf(old), valuesOf(next), []), (path) => path.at(-1));
    for (const [path, name] of removed.size > 0 ? scalarsOf(next.values.merged) : []) {
      if (typeof name !== 'string') continue;
      const candidates = (removed.get(name) ?? []).filter((section) => section[0] === path[0]);
      const alike = candidates.find((one) => isNamedAlike(one, path));
      const section = alike ?? candidates[0];
      const resource = section && objectLeftWith(upgrade, name);
      if (!section || !resource) continue;
      yield {
        path,
        effect: alike ? undefined : 'breaking',
        location: locateValue(next.values, path),
        message: `${formatPath(path)} names ${formatPath(section)}, which the new defaults no longer have, so ${describeResource(resource)} uses it without defining it.`,
        fix: `Define ${formatPath(section)} in your values, or take it out of ${formatPath(path.slice(0, path.findLastIndex((step) => typeof step === 'string') + 1))}.`,
      };
    }
  },
};

/** The keys, and the named items of lists, that one set of values has and the next lacks. */
function* removedSections(before: Json | undefined, after: Json | undefined, path: FieldPath): Generator<FieldPath> {
  if (Array.isArray(before) && Array.isArray(after)) {
    const namesIn = (list: Json): string[] => objectsIn(list).flatMap(({ name }) => asString(name) ?? []);
    yield* namesIn(before)
      .filter((name) => !namesIn(after).includes(name))
      .map((name) => [...path, name]);
  }
  if (!isObject(before) || (path.length === 0 && !isObject(after))) return;
  for (const [key, value] of Object.entries(before)) {
    const later = isObject(after) ? own(after, key) : undefined;
    if (later === undefined && path.length > 0 && typeof value === 'object') yield [...path, key];
    yield* removedSections(value, later, [...path, key]);
  }
}

/** `exporters.logging` and `pipeline.exporters[1]`, or `receivers` and `receiver`. */
function isNamedAlike(section: FieldPath, use: FieldPath): boolean {
  const singular = (step: unknown): string => String(step).replace(/s$/, '');
  return singular(section.at(-2)) === singular(use.findLast((step) => typeof step === 'string'));
}

/** The object whose old form defines the name, and whose new form only uses it. */
function objectLeftWith(upgrade: Upgrade, name: string): Resource | undefined {
  const wordsOf = (line: string): string[] => line.split(/[\s"',:=[\]{}]+/).filter((word) => word && word !== '-');
  const linesOf = (resource: Resource): string[] =>
    [resource.text ?? '', ...textsOf(resource).map(({ text }) => text)]
      .flatMap((text) => text.split('\n'))
      .filter((line) => wordsOf(line).includes(name));
  const defines = (line: string): boolean => {
    const [first, second] = wordsOf(line);
    return (first === name && /[:={]/.test(line)) || (first === 'name' && second === name);
  };
  return changedObjects(upgrade).find(({ old, new: next }) => {
    const lines = linesOf(next);
    return old && lines.length > 0 && !lines.some(defines) && linesOf(old).some(defines);
  })?.new;
}
