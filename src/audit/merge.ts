import type { Finding } from '../model/finding';
import { REPORT_VERSION, type Report, type Results, type Verdict, joinResults } from '../model/report';
import { counted, listOf } from '../model/words';
import { waiverRules, waiverUnused } from '../rules/waivers';
import { compareText, uniqueBy } from '../util/collections';
import { CheckError } from '../util/errors';
import { formatLocation } from '../util/location';
import { type FailOn, inPlaceOrder, verdictOf, worstFirst } from '../verdict/verdict';

export interface ReportFile {
  readonly file: string;
  readonly report: Report;
}

/** Worst first. */
const VERDICTS: readonly Verdict[] = ['fail', 'incomplete', 'pass'];

/** The same results come out the same, however they were split. */
export function inReportOrder(results: Results): Results {
  const byTarget = <Item extends { target?: string }>(items: readonly Item[]): Item[] =>
    items.toSorted((a, b) => compareText(a.target ?? '', b.target ?? ''));
  return {
    ...results,
    targets: results.targets.toSorted((a, b) => compareText(a.name, b.name)),
    findings: uniqueBy(byTarget(results.findings), identityOf),
    notChecked: byTarget(results.notChecked),
  };
}

/** Every target sees the repo's other manifests, so what is deprecated in one of those would be said by each. */
function identityOf(finding: Finding): unknown {
  const { rule, effect, resource, path, location, message } = finding;
  const isShared = effect === 'deprecated' && resource && location?.line;
  return isShared ? JSON.stringify([rule, resource, path, location, message]) : finding;
}

/** Joins reports that are judged already. Unless `failOn` is given, the worst of their verdicts stands. */
export function mergeReports(files: readonly ReportFile[], failOn?: FailOn): Report {
  requireEveryShard(files);
  requireOneAudit(files);
  const reports = files.map(({ report }) => report);
  const { targets, findings, notChecked } = inReportOrder(joinResults(reports));
  const worst = VERDICTS.find((verdict) => reports.some((report) => report.verdict === verdict)) ?? 'incomplete';
  const [first, other] = uniqueBy(reports, ({ command }) => command);
  const subjects = uniqueBy(reports, ({ audit }) => JSON.stringify([audit?.mode, audit?.commit, audit?.base?.commit]));
  return {
    schemaVersion: REPORT_VERSION,
    verdict: failOn ? verdictOf({ findings, notChecked }, failOn) : worst,
    failOn: failOn ?? first?.failOn ?? 'error',
    command: first && !other ? first.command : 'merge',
    audit: subjects.length === 1 ? first?.audit : undefined,
    targets,
    findings: withIdleWaivers(findings, reports).sort(worstFirst),
    // What concerns no one target is said by every shard.
    notChecked: uniqueBy(notChecked, (gap) => JSON.stringify(gap)),
  };
}

/** A waiver that is idle in one shard may be at work in another. */
function withIdleWaivers(findings: readonly Finding[], reports: readonly Report[]): Finding[] {
  const used = new Set(reports.flatMap(({ shard }) => shard?.usedWaivers ?? []));
  const isUsed = ({ rule, location }: Finding): boolean =>
    rule === waiverUnused.id && location !== undefined && used.has(formatLocation(location));
  const isAboutWaiver = ({ rule }: Finding): boolean => waiverRules.some(({ id }) => id === rule);
  const idle = findings.filter((finding) => isAboutWaiver(finding) && !isUsed(finding));
  return [...findings.filter((finding) => !isAboutWaiver(finding)), ...inPlaceOrder(idle)];
}

/** Shards of different audits leave targets out between them. */
function requireOneAudit([first, ...others]: readonly ReportFile[]): void {
  const { mode, digest } = first?.report.shard ?? {};
  for (const {
    file,
    report: { shard },
  } of others) {
    if (mode && shard?.mode && shard.mode !== mode)
      throw new CheckError(`its mode is ${shard.mode}, and that of ${first?.file} is ${mode}`, { file });
    if (shard?.digest !== digest)
      throw new CheckError(
        `it audited another tree than ${first?.file} did, or had other flags; run every shard again`,
        { file },
      );
  }
}

function requireEveryShard(files: readonly ReportFile[]): void {
  const count = files.find(({ report }) => report.shard)?.report.shard?.count;
  if (count === undefined) return;
  const seen = new Map<number, string>();
  for (const {
    file,
    report: { shard },
  } of files) {
    if (shard?.count !== count)
      throw new CheckError(`it is not one of ${counted(count, 'shard')}, as the others are`, { file });
    const earlier = seen.get(shard.index);
    if (earlier !== undefined)
      throw new CheckError(`it is shard ${shard.index}/${count}, and so is ${earlier}`, { file });
    seen.set(shard.index, file);
  }
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !seen.has(index));
  const names = listOf(
    missing.map((index) => `${index}/${count}`),
    10,
  );
  if (missing.length > 0)
    throw new CheckError(`${missing.length > 1 ? `shards ${names} are` : `shard ${names} is`} missing`);
}
