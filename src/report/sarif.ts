import { version } from '../../package.json';
import type { Severity } from '../model/finding';
import type { Report } from '../model/report';
import { allRules } from '../rules';
import { uniqueBy } from '../util/collections';
import { EXIT_CODES } from '../verdict/verdict';
import { describeEdit } from './fixes';
import type { FormatOptions } from './options';
import { type Remark, remarksOf, requiredPlace, withFix } from './remarks';
import { describeDecision } from './summary';
import { subjectOf } from './wording';

const LEVELS: Record<Severity, string> = { error: 'error', warning: 'warning', info: 'note' };

export function formatSarif(report: Report, options: FormatOptions = {}): string {
  const remarks = remarksOf(report, options);
  const run = {
    tool: { driver: { name: 'hermes-check', version, rules: uniqueBy(remarks, ({ rule }) => rule).map(toRule) } },
    invocations: [toInvocation(report, remarks)],
    columnKind: 'utf16CodeUnits',
    results: remarks.map((remark) => ({ ...toResult(remark), fixes: fixesOf(remark, options) })),
    properties: { verdict: report.verdict },
  };
  const log = { $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function toRule({ rule: id, title }: Remark): object {
  const rule = allRules.find((candidate) => candidate.id === id);
  return {
    id,
    shortDescription: plainText(title),
    ...(rule && {
      fullDescription: plainText(rule.explanation),
      help: plainText(`${rule.explanation}\n\n${rule.remedy}`),
      properties: { tags: [rule.surface, rule.effect] },
    }),
  };
}

function toInvocation(report: Report, remarks: readonly Remark[]): object {
  return {
    // GitHub refuses the whole file of a run that says otherwise. A gap that blocks is a result of level `error`.
    executionSuccessful: true,
    exitCode: EXIT_CODES[report.verdict],
    exitCodeDescription: describeDecision(report),
    toolExecutionNotifications: remarks
      .filter(({ finding }) => !finding)
      .map(({ severity, message }) => ({ level: LEVELS[severity], message: plainText(message) })),
  };
}

function toResult(remark: Remark): object {
  const { rule, severity, fingerprint, target, finding } = remark;
  const { file, line } = requiredPlace(remark);
  const subject = finding && subjectOf(finding);
  const physicalLocation = {
    artifactLocation: { uri: toUri(file), uriBaseId: '%SRCROOT%' },
    region: { startLine: line },
  };
  return {
    ruleId: rule,
    level: LEVELS[severity],
    message: plainText(withFix(remark)),
    locations: [{ physicalLocation, logicalLocations: subject ? [{ fullyQualifiedName: subject }] : undefined }],
    // GitHub tracks an alert by the second alone. Left to itself, it would merge the findings that share a pin's line.
    partialFingerprints: { 'hermesCheck/v1': fingerprint, primaryLocationLineHash: fingerprint },
    suppressions: finding?.waived && [{ kind: 'external', status: 'accepted', justification: finding.waived.reason }],
    properties: { target, effect: finding?.effect, path: finding?.path },
  };
}

function fixesOf({ finding, place }: Remark, { replacementsOf }: FormatOptions): object[] | undefined {
  const isAtFinding = place?.line !== undefined && place.line === finding?.location?.line;
  const replacements = finding && isAtFinding ? replacementsOf?.(finding) : undefined;
  if (!place || !replacements?.length) return undefined;
  const change = {
    artifactLocation: { uri: toUri(place.file), uriBaseId: '%SRCROOT%' },
    replacements: replacements.map(({ start, end, text }) => ({
      deletedRegion: { startLine: start.line, startColumn: start.column, endLine: end.line, endColumn: end.column },
      insertedContent: { text },
    })),
  };
  return [{ description: plainText((finding?.edits ?? []).map(describeEdit).join('; ')), artifactChanges: [change] }];
}

/** In a SARIF message, `{0}` is a placeholder and `[text](target)` a link. */
function plainText(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, '$&$&').replace(/\\*\](?=\()/g, (end) => end.replace(/./g, '\\$&')) };
}

function toUri(file: string): string {
  return file.split('/').map(encodeURIComponent).join('/');
}
