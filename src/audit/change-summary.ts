// What a change does to a target, in one line.
import { specOf } from '../declarations/fields';
import { HELMFILE } from '../declarations/helmfile';
import type { Deployable } from '../gitops/deployable';
import type { Results, Target } from '../model/report';
import { listOf } from '../model/words';
import { summaryOf } from '../report/changes/summary';
import { unique } from '../util/collections';
import { sameJson } from '../util/json';

/** What these fields do shows in the versions and the objects. */
const RENDERED_FIELDS =
  /^(?:spec\.)?(?:chart|chartRef|version|values|valuesFrom|sources?|patches|images|postRenderers|postBuild)$/;

/** The fields that differ between two revisions of a declaration, as they are written there. */
export function editedFields({ declaration: old }: Deployable, { declaration: next }: Deployable): string[] {
  if (!old || !next) return [];
  const [before, after] = [specOf(old), specOf(next)];
  const prefix = next.apiVersion === HELMFILE ? '' : 'spec.';
  return unique([before, after].flatMap((spec) => Object.keys(spec)))
    .filter((field) => !sameJson(before[field], after[field]))
    .map((field) => prefix + field);
}

export function describeEdits(fields: readonly string[]): string[] {
  return fields.length > 0 ? [`edits ${listOf(fields, 3)}`] : [];
}

/** Results whose target has its summary. The changes that it is made from stay only where they were asked for. */
export function summarized(results: Results, edited: readonly string[], showDiff = false): Results {
  const withSummary = ({ changes, ...target }: Target): Target => {
    const clauses = summaryOf(changes ?? []);
    const edits = describeEdits(edited.filter((field) => clauses.length === 0 || !RENDERED_FIELDS.test(field)));
    const all = [...clauses, ...edits, ...(changes && clauses.length === 0 ? ['no object changes'] : [])];
    const summary = target.action === 'changed' && all.length > 0 ? all.join('; ') : undefined;
    return { ...target, summary, changes: showDiff ? changes : undefined };
  };
  return { ...results, targets: results.targets.map(withSummary) };
}
