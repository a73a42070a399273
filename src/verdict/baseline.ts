import schema from '../../schemas/baseline.schema.json';
import { EFFECTS, type Finding } from '../model/finding';
import { compareText, uniqueBy } from '../util/collections';
import { parseMap } from '../yaml/documents';
import { validated } from '../yaml/validate';
import { resourcePattern } from './waivers';

/** Findings that a repo already had, so that only new ones fail it. */
export interface Baseline {
  version: 1;
  findings: Pick<Finding, 'fingerprint' | 'effect'>[];
}

export function parseBaseline(text: string, file: string): Baseline {
  const { value, origin } = parseMap(text, file);
  return validated<Baseline>(value, origin, schema);
}

/** Waived findings are left out, or they would outlive their waiver. */
export function baselineOf(findings: readonly Finding[]): Baseline {
  const open = uniqueBy(
    findings.filter(({ waived, severity }) => !waived && severity !== 'info'),
    ({ fingerprint }) => fingerprint,
  );
  const entries = open.map(({ fingerprint, effect, rule, target, resource, path }) => ({
    fingerprint,
    effect,
    rule,
    target,
    resource: resource && resourcePattern(resource),
    path,
  }));
  return { version: 1, findings: entries.sort((a, b) => compareText(a.fingerprint, b.fingerprint)) };
}

/** A finding that has grown worse since, such as a deprecation that became a removal, counts as new. */
export function applyBaseline(findings: readonly Finding[], baseline: Baseline): Finding[] {
  const accepted = new Map(baseline.findings.map(({ fingerprint, effect }) => [fingerprint, EFFECTS.indexOf(effect)]));
  const isOld = ({ fingerprint, effect }: Finding): boolean =>
    EFFECTS.indexOf(effect) >= (accepted.get(fingerprint) ?? Infinity);
  return findings.map((finding) =>
    !finding.waived && isOld(finding) ? { ...finding, waived: { reason: 'in the baseline' } } : finding,
  );
}
