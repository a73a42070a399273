import semverCoerce from 'semver/functions/coerce';
import semverGt from 'semver/functions/gt';
import type { Finding } from '../model/finding';
import type { Target } from '../model/report';
import type { ResourceRef } from '../model/resource';
import type { Waiver } from '../model/waiver';
import type { WaiverUse } from '../rules/waivers';
import { groupBy } from '../util/collections';
import { formatYaml } from '../yaml/format';

/** Marks the findings that a waiver accepts. They stay in the report. */
export function applyWaivers(
  findings: readonly Finding[],
  waivers: readonly Waiver[],
  targets: readonly Target[],
  today: string,
  waivesAll?: string,
): { findings: Finding[]; use: WaiverUse; matched: ReadonlySet<Waiver> } {
  const byRule = groupBy(waivers, (waiver) => waiver.rule);
  const versions = new Map(targets.map(({ name, to }) => [name, to]));
  const matched = new Set<Waiver>();
  const expired = new Map<Waiver, string>();

  const marked = findings.map((finding) => {
    let holding: Waiver | undefined;
    for (const waiver of byRule.get(finding.rule)?.filter((candidate) => covers(candidate, finding)) ?? []) {
      matched.add(waiver);
      if (waiver.ignored) continue;
      const since = expiry(waiver, today, versions.get(finding.target));
      if (since) expired.set(waiver, since);
      else if (!holding || (holding.added && !waiver.added)) holding = waiver;
    }
    const reason = holding?.reason ?? waivesAll;
    const { expires, added } = holding ?? {};
    return reason === undefined ? finding : { ...finding, waived: { reason, expires, added: added || undefined } };
  });

  const wasChecked = ({ target }: Waiver): boolean =>
    !target || targets.some(({ name }) => matchesWildcard(target, name));
  const counted = waivers.filter(({ ignored }) => !ignored);
  const unused = counted.filter((waiver) => !matched.has(waiver) && wasChecked(waiver));
  return {
    findings: marked,
    matched,
    use: {
      unused,
      expired: [...expired].map(([waiver, since]) => ({ waiver, since })),
      ignored: [...matched].filter(({ ignored }) => ignored),
      added: counted.filter(({ added }) => added),
    },
  };
}

/** A waiver is the base's if it covers the same, and for as long. Its reason and its place may change. */
export function markAdded(waivers: readonly Waiver[], atBase: readonly Waiver[]): Waiver[] {
  const scopeOf = ({ rule, resource, path, fingerprint, target, expires, untilVersion }: Waiver): string =>
    JSON.stringify([rule, resource, path, fingerprint, target, expires, untilVersion]);
  const standing = new Set(atBase.map(scopeOf));
  return waivers.map((waiver) => ({ ...waiver, added: !standing.has(scopeOf(waiver)) }));
}

/** The config entry that would accept a finding, ready to paste under `waivers:`. */
export function waiverFor({ rule, resource, path, fingerprint }: Finding): string {
  const scope = resource || path ? { resource: resource && resourcePattern(resource), path } : { fingerprint };
  return formatYaml([{ rule, ...scope, reason: 'why this is acceptable' }]);
}

/** The same for a report of several targets, where one object's name may stand in many clusters. */
export function waiverInTargetFor(finding: Finding): string {
  return `${waiverFor(finding)}  ${formatYaml({ target: finding.target })}`;
}

export function resourcePattern({ kind, namespace, name }: ResourceRef): string {
  return [kind, namespace, name].filter((part) => part !== undefined).join('/');
}

export function namesResource(pattern: string, resource: ResourceRef): boolean {
  return [resourcePattern(resource), `${resource.kind}/${resource.name}`].some((name) =>
    matchesWildcard(pattern, name),
  );
}

/** A pattern covers a field and everything below it. No pattern covers all. */
export function coversPath(pattern: string | undefined, path: string): boolean {
  return pattern === undefined || [pattern, `${pattern}.*`, `${pattern}[*`].some((each) => matchesWildcard(each, path));
}

function covers(waiver: Waiver, { resource, path = '', fingerprint, target }: Finding): boolean {
  return (
    (waiver.fingerprint ?? fingerprint) === fingerprint &&
    matchesWildcard(waiver.target ?? '*', target) &&
    coversPath(waiver.path, path) &&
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
