import semverCoerce from 'semver/functions/coerce';
import semverGt from 'semver/functions/gt';
import type { Finding } from '../model/finding';
import type { Target } from '../model/report';
import type { ResourceRef } from '../model/resource';
import type { Waiver } from '../model/waiver';
import type { IdleWaivers } from '../rules/waivers';
import { groupBy } from '../util/collections';
import { formatYaml } from '../yaml/format';

/** Marks the findings that a waiver accepts. They stay in the report. */
export function applyWaivers(
  findings: readonly Finding[],
  waivers: readonly Waiver[],
  targets: readonly Target[],
  today: string,
  waivesAll?: string,
): { findings: Finding[]; idle: IdleWaivers; matched: ReadonlySet<Waiver> } {
  const byRule = groupBy(waivers, (waiver) => waiver.rule);
  const versions = new Map(targets.map(({ name, to }) => [name, to]));
  const matched = new Set<Waiver>();
  const expired = new Map<Waiver, string>();

  const marked = findings.map((finding) => {
    let holding: Waiver | undefined;
    for (const waiver of byRule.get(finding.rule)?.filter((candidate) => covers(candidate, finding)) ?? []) {
      matched.add(waiver);
      const since = expiry(waiver, today, versions.get(finding.target));
      if (since) expired.set(waiver, since);
      else holding ??= waiver;
    }
    const reason = holding?.reason ?? waivesAll;
    return reason === undefined ? finding : { ...finding, waived: { reason, expires: holding?.expires } };
  });

  const wasChecked = ({ target }: Waiver): boolean =>
    !target || targets.some(({ name }) => matchesWildcard(target, name));
  const unused = waivers.filter((waiver) => !matched.has(waiver) && wasChecked(waiver));
  return {
    findings: marked,
    matched,
    idle: { unused, expired: [...expired].map(([waiver, since]) => ({ waiver, since })) },
  };
}

/** The config entry that would accept a finding, ready to paste under `waivers:`. */
export function waiverFor({ rule, resource, path, fingerprint }: Finding): string {
  const scope = resource || path ? { resource: resource && resourcePattern(resource), path } : { fingerprint };
  return formatYaml([{ rule, ...scope, reason: 'why this is acceptable' }]);
}

export function resourcePattern({ kind, namespace, name }: ResourceRef): string {
  return [kind, namespace, name].filter((part) => part !== undefined).join('/');
}

export function namesResource(pattern: string, resource: ResourceRef): boolean {
  return [resourcePattern(resource), `${resource.kind}/${resource.name}`].some((name) =>
    matchesWildcard(pattern, name),
  );
}

function covers(waiver: Waiver, { resource, path = '', fingerprint, target }: Finding): boolean {
  const paths = waiver.path === undefined ? ['*'] : [waiver.path, `${waiver.path}.*`, `${waiver.path}[*`];
  return (
    (waiver.fingerprint ?? fingerprint) === fingerprint &&
    matchesWildcard(waiver.target ?? '*', target) &&
    paths.some((pattern) => matchesWildcard(pattern, path)) &&
    (waiver.resource === undefined || (resource !== undefined && namesResource(waiver.resource, resource)))
  );
}

function expiry(
  { expires, untilVersion }: Waiver,
  today: string,
  chartVersion: string | undefined,
): string | undefined {
  if (expires !== undefined && today > expires) return `on ${expires}`;
  if (untilVersion === undefined) return undefined;
  const [current, last] = [chartVersion, untilVersion].map((version) =>
    semverCoerce(version, { includePrerelease: true }),
  );
  if (!current || !last) return `for want of a chart version to hold against ${untilVersion}`;
  return semverGt(current, last) ? `after chart version ${untilVersion}` : undefined;
}

/** `*` stands for any text. No regular expression is built, so no pattern can make this slow. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return pattern === text;
  let position = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
}
