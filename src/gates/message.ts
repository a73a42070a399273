import type { Finding, NotChecked } from '../model/finding';
import { describeResource } from '../model/resource';
import { hideUrlCredentials } from '../model/secrets';
import { counted } from '../model/words';
import { briefLists } from '../report/long-lists';
import { printable } from '../report/paint';
import { describeDecision, titleOf } from '../report/summary';
import { waiverExpired } from '../rules/waivers';
import { unique } from '../util/collections';
import { formatLocation } from '../util/location';
import { waiverFor } from '../verdict/waivers';
import type { Advice } from './advice';
import type { Decision } from './decision';

export interface Wording {
  /** What was checked: `shop at 1a2b3c4`. */
  readonly subject: string;
  readonly advice: Advice;
}

/** The most that Kubernetes keeps of a termination message. It also suits a condition in Argo CD. */
const MESSAGE_BYTES = 4096;
const MOST_ITEMS = 8;
const LONGEST_PART = 700;
const CUT = '…';
const LET_THROUGH = 'NOT BLOCKED (warn-only)';

/** `shop at 1a2b3c4`, with any commit or digest cut short. */
export function describeChange(name: string, revision: string | undefined): string {
  return revision ? `${name} at ${revision.replace(/(?<=^|:)([\da-f]{7})[\da-f]{33,}$/, '$1')}` : name;
}

/** The verdict, then as many findings as fit, then their waivers. */
export function verdictMessage(decision: Decision, wording: Wording): string {
  for (let count = MOST_ITEMS; ; count--) {
    const text = printable(hideUrlCredentials(paragraphs(decision, wording, count).join('\n\n')));
    if (count === 1 || Buffer.byteLength(text) < MESSAGE_BYTES) return `${clip(text, MESSAGE_BYTES - 1)}\n`;
  }
}

/** For a failure that leaves nothing to judge. */
export function failureMessage(subject: string, reason: string, warnOnly = false): string {
  const text = `${warnOnly ? LET_THROUGH : 'BLOCKED'}: ${subject}: ${reason}`;
  return `${clip(printable(hideUrlCredentials(text)), MESSAGE_BYTES - 1)}\n`;
}

function paragraphs(decision: Decision, { subject, advice }: Wording, count: number): string[] {
  const { report, failures, floored, gaps, blocked, binding } = decision;
  const word = blocked ? 'BLOCKED' : report.verdict === 'pass' ? 'PASSED' : LET_THROUGH;
  const warnings = report.findings.filter(({ severity, waived }) => severity !== 'info' && !waived);
  const listed = report.verdict === 'pass' ? warnings : failures;
  const shown = listed.slice(0, count);
  const waivable = shown.filter((finding) => failures.includes(finding) && !floored.includes(finding));
  const expired = report.findings.filter((finding) => finding.rule === waiverExpired.id && !listed.includes(finding));
  const unchecked = [...gaps, ...report.notChecked.filter(({ blocking }) => !blocking)];
  return [
    `${word}: ${subject}: ${describeDecision(report)}`,
    ...shown.map(describeFinding),
    listed.length > count ? `And ${counted(listed.length - count, 'more finding')}.` : '',
    expired
      .slice(0, count)
      .map(({ message }) => clip(message, LONGEST_PART))
      .join('\n'),
    blocked && failures.length > 0 ? `After a fix in the cluster, ${advice.retry}.` : '',
    floored.length > 0
      ? `The operator's floor holds ${counted(floored.length, 'finding')}, which only the operator can waive.`
      : '',
    waivable.length > 0 ? `To accept this, ${advice.waive}:\n${waivable.map(waiverFor).join('').trimEnd()}` : '',
    unique(unchecked.map(describeGap)).slice(0, count).join('\n'),
    blocked && !binding && failures.length === 0 ? `To go on unchecked, ${advice.skip}.` : '',
  ].filter(Boolean);
}

function describeFinding({ severity, effect, rule, resource, location, message, fix }: Finding): string {
  const place = [resource && describeResource(resource), location && `(${formatLocation(location)})`].filter(Boolean);
  const parts = [place.join(' '), briefLists(message), fix ? describeFix(fix) : ''].filter(Boolean);
  const indented = parts.map((part) => clip(part, LONGEST_PART).replace(/^/gm, '  '));
  return [`${severity} (${effect}) ${titleOf(rule)} [${rule}]`, ...indented].join('\n');
}

/** A command that is cut short can do harm, as a deletion without its `--cascade=orphan` does. */
function describeFix(fix: string): string {
  const whole = `Fix: ${fix.trimEnd()}`;
  const [advice, ...steps] = whole.split('\n');
  const fits = steps.length === 0 || Buffer.byteLength(whole) <= LONGEST_PART;
  return fits ? whole : `${advice} (The steps do not fit here; hermes-check diff prints them.)`;
}

function describeGap({ what, why }: NotChecked): string {
  return clip(`Not checked: ${what}: ${why}`, LONGEST_PART);
}

function clip(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes - Buffer.byteLength(CUT)));
  return text.slice(0, read) + CUT;
}
