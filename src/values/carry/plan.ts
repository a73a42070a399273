// The edits found so far. They are kept leaf by leaf, so that a later step can improve on a part of an earlier one.
import { type ValuesEdit, destinationOf, sourcesOf } from '../../model/values-edit';
import { type JsonObject, isObject } from '../../util/json';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../../util/path';
import { isBlank, parentsOf } from '../settings';
import { applyEdits } from './edits';

/** Edits that stand or fall together. */
export type Step = readonly ValuesEdit[];
export type Plan = readonly Step[];

export function overlaps(a: FieldPath, b: FieldPath): boolean {
  return startsWithPath(a, b) || startsWithPath(b, a);
}

export function isSamePath(a: FieldPath, b: FieldPath): boolean {
  return a.length === b.length && startsWithPath(a, b);
}

/** The places that an edit empties. */
export function takenBy(edit: ValuesEdit): readonly FieldPath[] {
  return 'keep' in edit && edit.keep ? [] : sourcesOf(edit);
}

/** The plan with a further step, which overrules what was done with its values. Undefined if it would overwrite one. */
export function withStep(values: JsonObject, plan: Plan, step: Step): Plan | undefined {
  const [taken, written] = [
    step.flatMap(takenBy),
    step.flatMap((edit) => [destinationOf(edit)].filter((path) => path !== undefined)),
  ];
  const isOverruled = (edit: ValuesEdit): boolean =>
    edit.op === 'set'
      ? written.some((path) => overlaps(path, edit.path))
      : takenBy(edit).some((source) => taken.some((path) => overlaps(path, source)));
  const rest = withoutEdits(plan, isOverruled);
  const vacated = applyEdits(
    values,
    [...rest.flat(), ...taken.map((path): ValuesEdit => ({ op: 'remove', path }))],
    written,
  );
  const collide = new Set(written.map(formatPath)).size < written.length;
  return collide || written.some((path) => isOccupied(vacated, path)) ? undefined : [...rest, step];
}

/** A step that is left with nothing but the switches that served its values goes too. */
export function withoutEdits(plan: Plan, test: (edit: ValuesEdit) => boolean): Plan {
  return plan.flatMap((step) => {
    const kept = step.filter((edit) => !test(edit));
    const isSpent = kept.every(({ op }) => op === 'set') && !step.every(({ op }) => op === 'set');
    return kept.length === 0 || isSpent ? [] : [kept];
  });
}

function isOccupied(values: JsonObject, path: FieldPath): boolean {
  const isInTheWay = (parent: FieldPath): boolean => {
    const [node, step] = [valueAt(values, parent), path[parent.length]];
    return !isBlank(node) && !(typeof step === 'number' ? Array.isArray(node) : isObject(node));
  };
  const present = valueAt(values, path);
  return (present !== undefined && !(isObject(present) && isBlank(present))) || parentsOf(path).some(isInTheWay);
}

/** The edit that takes one of the user's values from its place. */
export function editFor(plan: Plan, path: FieldPath): ValuesEdit | undefined {
  for (const step of plan) {
    const edit = step.find((one) => takenBy(one).some((source) => startsWithPath(path, source)));
    if (edit) return edit;
  }
  return undefined;
}

/** Where a value of the user's now stands, or would if it were not commented out. */
export function placeOf(plan: Plan, path: FieldPath): FieldPath {
  const edit = editFor(plan, path);
  return (edit && destinationOf(edit)) ?? path;
}
