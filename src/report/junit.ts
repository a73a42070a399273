import type { Report } from '../model/report';
import { groupBy } from '../util/collections';
import { formatLocation } from '../util/location';
import { fails } from '../verdict/verdict';
import { type Markup, markup } from './markup';
import type { FormatOptions } from './options';
import { type Remark, remarksOf, withFix } from './remarks';
import { describeDecision } from './summary';
import { labelOf, subjectOf } from './wording';

interface TestCase {
  readonly suite: string;
  readonly name: string;
  /** Absent for a pass. */
  readonly outcome?: 'failure' | 'error' | 'skipped';
  readonly message: string;
  readonly details?: string;
  readonly file?: string;
}

const WHOLE_RUN = 'hermes-check';
const VERDICT_OUTCOMES = { pass: undefined, fail: 'failure', incomplete: 'error' } as const;

/** A suite for each target and a case for each finding. Only the verdict and a target with no remark can pass. */
export function formatJunit(report: Report, options: FormatOptions = {}): string {
  const remarks = remarksOf(report, options);
  const mentioned = new Set(remarks.map(({ target }) => target));
  const quiet = report.targets.filter(({ name, plan }) => !mentioned.has(name) && (plan?.verdict ?? 'pass') === 'pass');
  const cases: TestCase[] = [
    { suite: WHOLE_RUN, name: 'verdict', outcome: VERDICT_OUTCOMES[report.verdict], message: describeDecision(report) },
    ...remarks.map((remark) => toCase(remark, report)),
    ...quiet.map(({ name }) => ({ suite: name, name: 'no findings', message: '' })),
  ];
  const suites = [...groupBy(cases, ({ suite }) => suite)].map(
    ([name, inSuite]) => markup`<testsuite name="${name}" ${totals(inSuite)}>
      ${inSuite.map(caseElement)}</testsuite>
    `,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
    <testsuites name="hermes-check ${report.command}" ${totals(cases)}>
    ${suites}</testsuites>
  `.source;
}

function toCase(remark: Remark, { failOn }: Report): TestCase {
  const { rule, target = WHOLE_RUN, severity, message, fingerprint, place, finding } = remark;
  const common = {
    suite: target,
    // CI systems keep one case for each name.
    name: [rule, finding && subjectOf(finding), `[${fingerprint}]`].filter(Boolean).join(' '),
    details: [withFix(remark), place && `At ${formatLocation(place)}`].filter(Boolean).join('\n'),
    file: place?.file,
  };
  if (!finding) return { ...common, outcome: severity === 'error' ? 'error' : 'skipped', message };
  const outcome = fails(finding, failOn) ? 'failure' : 'skipped';
  return { ...common, outcome, message: `${labelOf(finding)}: ${message}` };
}

function totals(cases: readonly TestCase[]): Markup {
  const count = (wanted: TestCase['outcome']): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return markup`tests="${cases.length}" failures="${count('failure')}" errors="${count('error')}" skipped="${count('skipped')}"`;
}

function caseElement({ suite, name, file, outcome, message, details = message }: TestCase): Markup {
  const result = outcome && markup`<${outcome} message="${message}">${details}</${outcome}>`;
  return markup`<testcase classname="${suite}" name="${name}"${file && markup` file="${file}"`}>${result}</testcase>
  `;
}
