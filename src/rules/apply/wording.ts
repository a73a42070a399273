import { sourceInValues } from '../../analysis/values-source';
import type { Problem } from '../../kubernetes/problem';
import type { Resource } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { locateValue } from '../../model/values';
import { groupBy, unique } from '../../util/collections';
import { type Json, asObject } from '../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../util/path';
import type { Detection } from '../rule';

/** A path with list entries by name where they have one: `containers[app].env[LOG_LEVEL].value`. */
export function describeField(object: Json | undefined, path: FieldPath): string {
  const steps = path.map((step, index) => {
    const { name } = asObject(valueAt(object, path.slice(0, index + 1)));
    if (typeof step === 'number') return `[${typeof name === 'string' && name ? name : step}]`;
    return formatPath(index === 0 ? [step] : ['', step]).replace(/^\[""\]/, '');
  });
  return steps.join('') || 'The object';
}

/** The problems at each field, since a field gives one finding a rule. */
export function byField(problems: readonly Problem[]): [Problem, ...Problem[]][] {
  return [...groupBy(problems, ({ path }) => formatPath(path)).values()];
}

export function sentenceOf(object: Json | undefined, problems: readonly [Problem, ...Problem[]]): string {
  return `${describeField(object, problems[0].path)} ${unique(problems.map(({ says }) => says)).join(', and ')}.`;
}

interface Draft {
  readonly resource: Resource;
  readonly path: FieldPath;
  readonly related?: readonly FieldPath[];
  readonly message: string;
  /** `key` is the user's values key that produced the field, when one did. */
  readonly fix: (key: string | undefined) => string;
}

/** Names the user's values key that produced a field, and points at its line. */
export function traced(upgrade: Upgrade, { resource, path, related = [], message, fix }: Draft): Detection {
  const { values } = upgrade.new;
  const source = sourceInValues(values.merged, resource.body, [...related, path]);
  if (!source) return { resource, path, message, fix: fix(undefined) };
  const key = formatPath(source);
  const location = locateValue(values, source);
  return { resource, path, message: `${message} Your value ${key} goes into it.`, fix: fix(key), location };
}

/** Where the correction is made. */
export function placeToEdit(upgrade: Upgrade, key: string | undefined): string {
  if (key) return `your value ${key}`;
  return upgrade.new.chart ? 'the template, or the values that it reads' : 'the manifest';
}
