import schema from '../../schemas/baseline.schema.json';
import { EFFECTS, type Finding } from '../model/finding';
import { compareText, groupBy, uniqueBy } from '../util/collections';
import { sameJson } from '../util/json';
import { parseMap } from '../yaml/documents';
import { validated } from '../yaml/validate';
import { resourcePattern } from './waivers';

type Entry = Pick<Finding, 'fingerprint' | 'effect' | 'parts' | 'change'>;

/** Findings that a repo already had, so that only new ones fail it. Version 1 records no `parts` and no `change`. */
export interface Baseline {
  version: 1 | 2;
  findings: Entry[];
}

export function parseBaseline(text: string, file: string): Baseline {
  const { value, origin } = parseMap(text, file);
  return validated<Baseline>(value, origin, schema);
}

/** `findings` are a report's, so they hold no secret. Waived ones are left out, or they would outlive their waiver. */
export function baselineOf(findings: readonly Finding[]): Baseline {
  const entries = findings
    .filter(({ waived, severity }) => !waived && severity !== 'info')
    .map(({ fingerprint, effect, rule, target, resource, path, parts, change }) => ({
      fingerprint,
      effect,
      rule,
      target,
      resource: resource && resourcePattern(resource),
      path,
      ...(parts ? { parts } : { change }),
    }));
  const distinct = uniqueBy(entries, (entry) => JSON.stringify(entry));
  return { version: 2, findings: distinct.sort((a, b) => compareText(a.fingerprint, b.fingerprint)) };
}

/** `findings` must be redacted, as the recorded ones were. */
export function applyBaseline(findings: readonly Finding[], baseline: Baseline): Finding[] {
  const recorded = groupBy(baseline.findings, ({ fingerprint }) => fingerprint);
  const isOld = (finding: Finding): boolean =>
    (recorded.get(finding.fingerprint) ?? []).some(
      (entry) => !isWorse(finding, entry) && (baseline.version === 1 || addsNothing(finding, entry)),
    );
  return findings.map((finding) =>
    !finding.waived && isOld(finding) ? { ...finding, waived: { reason: 'in the baseline' } } : finding,
  );
}

/** Such as a deprecation that has become a removal. */
function isWorse(finding: Finding, entry: Entry): boolean {
  return EFFECTS.indexOf(finding.effect) < EFFECTS.indexOf(entry.effect);
}

/** A fingerprint names a place, and another fault may turn up in the same one. */
function addsNothing({ parts, change }: Finding, entry: Entry): boolean {
  const accepted = new Set(entry.parts);
  return parts ? parts.every((part) => accepted.has(part)) : sameJson(change, entry.change);
}
