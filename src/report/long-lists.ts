// A finding names everything that it is about. Where a person reads it in passing, a long list loses its middle.
import type { Report } from '../model/report';

const KEPT_ITEMS = 4;
/** Eight or more short items, each followed by the same separator. */
const LONG_LISTS = [/(?:(?:[^,;.\n]|\.(?! )){1,150}, ){8,}/g, /(?:(?:[^;.\n]|\.(?! )){1,400}; ){6,}/g];

export function withBriefLists(report: Report): Report {
  return {
    ...report,
    findings: report.findings.map((finding) => ({ ...finding, message: briefLists(finding.message) })),
    notChecked: report.notChecked.map((gap) => ({ ...gap, what: briefLists(gap.what), why: briefLists(gap.why) })),
  };
}

export function briefLists(text: string): string {
  return LONG_LISTS.reduce((shorter, pattern) => shorter.replace(pattern, withoutMiddle), text);
}

function withoutMiddle(list: string): string {
  const separator = list.slice(-2);
  const items = list.slice(0, -2).split(separator);
  return [...items.slice(0, KEPT_ITEMS), `… ${items.length - KEPT_ITEMS} more (--verbose lists them) …`, ''].join(
    separator,
  );
}
