import { MAY_BE_PLACEHOLDER, isPlaceholder } from '../../analysis/placeholders';
import type { Upgrade } from '../../model/upgrade';
import { locateValue } from '../../model/values';
import { formatPath, valueAt } from '../../util/path';
import { isSamePath, overlaps } from '../../values/carry/plan';
import { shapeWantedAt } from '../../values/carry/suspects';
import { type Complaint, complaintsIn } from '../../values/failure';
import { type Misfit, misfitBehind } from '../../values/misfits';
import { typeOf } from '../../values/settings';
import type { Rule } from '../rule';

/** How Helm's schema check and Go's templates speak of a string that they refuse. */
const ABOUT_TEXT = /string|pattern/;

export const renderFailed: Rule = {
  id: 'render-failed',
  surface: 'values',
  effect: 'rejected',
  title: 'The new chart does not render with your values',
  explanation:
    "The values fail the chart's values.schema.json, a required or a fail in a template, or a template cannot use " +
    'them. The upgrade stops before it changes anything. Helm names only the first such key, so further renders find ' +
    'the others. With no new objects to compare, only the values are checked.',
  example: 'With --reuse-values the new default budget.enabled is not loaded, and a template reads it.',
  remedy: 'Run with --fix, or change the keys that are named. Then check again: other findings may be waiting.',
  *check(upgrade) {
    const { renderFailure } = upgrade.evidence;
    if (renderFailure === undefined) return;
    const { chart, values } = upgrade.new;
    const isAwaited = upgrade.circumstances.unknownValues === 'awaited';
    const complaints = allComplaints(renderFailure, upgrade);
    for (const complaint of complaints) {
      const misfit = chart && !complaint.isTried ? misfitBehind(complaint, chart, values.merged) : undefined;
      const { path, template } = { ...complaint, ...misfit };
      const message =
        messageFor(complaint) + (misfit ? ` ${describeMisfit(misfit)}` : describeWanted(complaint, upgrade));
      if (mayBeDueToUnknownValues(complaint, upgrade)) {
        yield { what: 'whether the new chart renders', why: `${MAY_BE_PLACEHOLDER}: ${message}` };
        continue;
      }
      yield {
        path,
        effect: isAwaited ? 'breaking' : undefined,
        location: (path && locateValue(values, path)) ?? (template === undefined ? undefined : { file: template }),
        message: isAwaited ? `${message} Some of its values are not known yet.` : message,
        fix: fixFor({ ...complaint, path }, upgrade),
      };
    }
    if (upgrade.evidence.mayHaveMoreFaults)
      yield { what: 'whether more keys are at fault', why: 'the search reached its limit', limit: 'rejected' };
    if (complaints.every((complaint) => mayBeDueToUnknownValues(complaint, upgrade))) return;
    yield {
      what: 'the new objects',
      why: 'the new chart does not render',
      limit: isAwaited ? 'not-given' : 'rejected',
    };
  },
};

/** `isTried`: renders with and without the key showed that it is at fault. */
type Blame = Complaint & { readonly isTried?: boolean };

/** One for each key at fault, and those of Helm's first error that are about none of them. */
function allComplaints(failure: string, { evidence: { faults = [] }, new: { chart, values } }: Upgrade): Blame[] {
  const read = (text: string): Complaint[] => complaintsIn(text, chart?.name ?? '', values.merged);
  const tried = faults.flatMap(({ path, failure: own }): Blame[] => {
    const complaint = read(own).find((one) => one.path && isSamePath(one.path, path)) ?? read(own)[0];
    return complaint
      ? [{ ...complaint, kind: complaint.kind === 'missing' ? 'template' : complaint.kind, path, isTried: true }]
      : [];
  });
  const isCovered = (complaint: Complaint): boolean =>
    faults.some((fault) => fault.failure === failure && complaint.kind !== 'schema') ||
    faults.some(({ path }) => !complaint.path || overlaps(path, complaint.path));
  return [...read(failure).filter((complaint) => !isCovered(complaint)), ...tried];
}

function describeWanted({ path = [], isTried }: Blame, { new: { chart, values } }: Upgrade): string {
  const [given, wanted] = [valueAt(values.merged, path), chart && shapeWantedAt(path, chart)];
  if (!isTried) return '';
  if (given === undefined) return ` Set ${formatPath(path)}${wanted ? ` to ${wanted}` : ''}.`;
  if (wanted && wanted !== `a ${typeOf(given)}`)
    return ` You set ${formatPath(path)} to a ${typeOf(given)}, and the new chart takes ${wanted}.`;
  const above = chart && !wanted && path.length > 1 && shapeWantedAt(path.slice(0, -1), chart);
  return above ? ` At ${formatPath(path.slice(0, -1))}, the new chart takes ${above}.` : '';
}

/** Variables leave every key known, so once the old chart has taken their placeholders, only a complaint about text is in doubt. */
function mayBeDueToUnknownValues({ path, reason }: Complaint, upgrade: Upgrade): boolean {
  const { unknownValues } = upgrade.circumstances;
  if (unknownValues !== 'variables') return unknownValues === 'keys';
  if (upgrade.operation === 'install' || isPlaceholder(reason)) return true;
  return (path !== undefined && isPlaceholder(valueAt(upgrade.new.values.merged, path))) || ABOUT_TEXT.test(reason);
}

function messageFor({ kind, path = [], reason, template = 'a template' }: Complaint): string {
  const key = formatPath(path);
  const sentence = reason.replace(/\.?$/, '.');
  if (kind === 'schema') return `The chart's schema refuses ${key || 'the values'}: ${sentence}`;
  if (kind === 'refusal') return `${template} refuses the values: ${sentence}`;
  if (!key) return `Helm stops with: ${sentence}`;
  return kind === 'missing'
    ? `${key} has no value, and ${template} reads a key below it: ${sentence}`
    : `${template} cannot use the value of ${key}: ${sentence}`;
}

function describeMisfit({ path, given, expected }: Misfit): string {
  return `You set ${formatPath(path)} to a ${given}, and the new chart's default there is a ${expected}.`;
}

function fixFor({ kind, path = [] }: Complaint, { evidence }: Upgrade): string | undefined {
  if (evidence.reusesOldDefaults && kind !== 'refusal')
    return "Use --reset-then-reuse-values: --reuse-values keeps the old chart's defaults and loads none of the new one's.";
  if (path.length === 0 || kind === 'refusal') return undefined;
  return `Compare ${formatPath(path)} with the new chart's values.yaml, and change or remove it.`;
}
