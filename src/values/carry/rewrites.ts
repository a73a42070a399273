import type { Rewrite } from '../../model/carried-values';
import { type ValuesEdit, destinationOf, sourcesOf } from '../../model/values-edit';
import { groupBy, uniqueBy } from '../../util/collections';
import { type JsonObject, sameJson } from '../../util/json';
import { type FieldPath, formatPath, startsWithPath, valueAt } from '../../util/path';
import { parentsOf } from '../settings';
import { applyEdits } from './edits';
import { leavesOf } from './effects';
import { type Plan, isSamePath, overlaps } from './plan';

/** The plan as a person would edit: what moves as a whole is one edit, and keeps its comments and its order. */
export function rewritesOf(values: JsonObject, plan: Plan): Rewrite[] {
  const steps = plan.map((step) => step.filter((edit) => edit.op !== 'move' || !isSamePath(edit.from, edit.to)));
  const comments = groupBy(
    steps.flat().filter((edit) => edit.op === 'comment-out'),
    ({ reason }) => reason,
  );
  const groups = [...joined(steps.map((step) => step.filter(({ op }) => op !== 'comment-out'))), ...comments.values()];
  const result = applyEdits(values, plan.flat());
  const shortened = groups.reduce((all, group, index) => {
    const attempt = all.with(index, inWholes(values, group));
    return sameJson(applyEdits(values, attempt.flat()), result) ? attempt : all;
  }, groups);
  return shortened.map((edits) => {
    const sources = edits.flatMap(sourcesOf);
    const keys = sources.length > 0 ? sources : edits.flatMap((edit) => (edit.op === 'set' ? [edit.path] : []));
    return { keys: uniqueBy(keys, formatPath), edits };
  });
}

/** Steps that work on the same subtree may depend on each other. */
function joined(steps: Plan): ValuesEdit[][] {
  const scopesOf = (step: readonly ValuesEdit[]): FieldPath[] =>
    step
      .flatMap((edit) => [...sourcesOf(edit), destinationOf(edit) ?? []])
      .flatMap((path) => (path.length > 0 ? [path.slice(0, Math.min(Math.max(path.length - 1, 1), 2))] : []));
  let groups: ValuesEdit[][] = [];
  for (const step of steps.filter(({ length }) => length > 0)) {
    const scopes = uniqueBy(scopesOf(step), formatPath);
    const related = groups.filter((group) =>
      scopesOf(group).some((one) => scopes.some((other) => overlaps(one, other))),
    );
    groups = [...groups.filter((group) => !related.includes(group)), [...related.flat(), ...step]];
  }
  return groups;
}

function inWholes(values: JsonObject, edits: readonly ValuesEdit[]): ValuesEdit[] {
  const texts = new Set(edits.map((edit) => JSON.stringify(edit)));
  const isWhole = (node: FieldPath, editAt: (below: FieldPath) => ValuesEdit): boolean =>
    leavesOf(valueAt(values, node) ?? null).every(({ path }) => texts.has(JSON.stringify(editAt(path))));
  const widest = (edit: ValuesEdit): ValuesEdit => {
    if (edit.op === 'comment-out') {
      const path = parentsOf(edit.path).find((node) =>
        isWhole(node, (below) => ({ ...edit, path: [...node, ...below] })),
      );
      return { ...edit, path: path ?? edit.path };
    }
    if (edit.op !== 'move') return edit;
    const wider = parentsOf(edit.from).flatMap((from) => {
      const to = edit.to.slice(0, Math.max(edit.to.length - (edit.from.length - from.length), 0));
      const fits = to.length > 0 && startsWithPath(edit.to.slice(to.length), edit.from.slice(from.length));
      const editAt = (below: FieldPath): ValuesEdit => ({ ...edit, from: [...from, ...below], to: [...to, ...below] });
      return fits && isWhole(from, editAt) ? [editAt([])] : [];
    });
    return wider[0] ?? edit;
  };
  return uniqueBy(edits.map(widest), (edit) => JSON.stringify(edit));
}
