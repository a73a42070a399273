import { createHash } from 'node:crypto';
import type { Finding, NotChecked } from '../model/finding';
import type { Results } from '../model/report';
import { keyOf, refOf } from '../model/resource';
import { DEFAULT_SEVERITY } from '../model/severity';
import { compareText, unique, uniqueBy } from '../util/collections';
import { messageOf } from '../util/errors';
import { locate } from '../util/location';
import { formatPath } from '../util/path';
import type { Detection, Rule, RuleDescription } from './rule';

/** A rule that throws costs that rule alone, and keeps the run from passing. */
export function runRules<Input>(
  rules: readonly Rule<Input>[],
  input: Input,
  target: string,
): Pick<Results, 'findings' | 'notChecked'> {
  const findings: Finding[] = [];
  const notChecked: NotChecked[] = [];
  for (const rule of rules) {
    try {
      for (const result of rule.check(input)) {
        if ('why' in result) notChecked.push({ ...result, target });
        else findings.push(toFinding(rule, result, result.target ?? target));
      }
    } catch (error) {
      notChecked.push({ what: `rule ${rule.id}`, why: `it failed: ${messageOf(error)}`, target });
    }
  }
  return { findings, notChecked: uniqueBy(notChecked, ({ what, why }) => `${what}\n${why}`) };
}

function toFinding(rule: RuleDescription, detection: Detection, target: string): Finding {
  const { resource, effect = rule.effect, message, fix, edits, change, parts, removal } = detection;
  const path = typeof detection.path === 'object' ? formatPath(detection.path) || undefined : detection.path;
  const origin = resource && 'body' in resource ? resource.origin : undefined;
  const location = detection.location ?? locate(origin, typeof detection.path === 'object' ? detection.path : []);
  // A script or a dashboard is no resource, so its file stands in. A values key stays itself in any file.
  const subject = resource ? keyOf(resource) : rule.surface === 'values' ? '' : (location?.file ?? '');
  return {
    rule: rule.id,
    surface: rule.surface,
    effect,
    severity: rule.severity ?? DEFAULT_SEVERITY[effect],
    target,
    resource: resource && refOf(resource),
    path,
    message,
    fix,
    edits,
    location,
    change,
    parts: parts && unique(parts).sort(compareText),
    removal,
    fingerprint: createHash('sha256').update([rule.id, target, subject, path].join('\0')).digest('hex').slice(0, 16),
  };
}
