// The phrases for one finding that the formats for CI systems and browsers share.
import type { Finding, NotChecked } from '../model/finding';
import type { UpgradeNote } from '../model/report';
import { describeResource } from '../model/resource';

const MOST_HEADINGS = 12;

/** `error (rejected)`, `note`, `waived` */
export function labelOf({ severity, effect, waived }: Finding): string {
  if (waived) return 'waived';
  return severity === 'info' ? 'note' : `${severity} (${effect})`;
}

/** The object, or else the key, that a finding is about. */
export function subjectOf({ resource, path }: Finding): string | undefined {
  return resource ? describeResource(resource) : path;
}

export function describeWaiver({ reason, expires, added }: NonNullable<Finding['waived']>): string {
  return `Waived${added ? ' by this change' : ''}${expires ? ` until ${expires}` : ''}: ${reason}`;
}

export function describeGap({ what, why }: NotChecked): string {
  return `${what}: ${why}`;
}

/** A fix is a sentence, then perhaps lines to paste. */
export function partsOfFix(fix: string): { advice: string; toPaste: string } {
  const [advice = '', ...lines] = fix.trimEnd().split('\n');
  return { advice, toPaste: lines.join('\n') };
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `To 3.0.0; To 2.0.0`. A changelog can have hundreds, and then the two at its ends stand for them. */
export function describeHeadings(notes: readonly UpgradeNote[]): string {
  const headings = notes.map(({ heading }) => heading);
  if (headings.length <= MOST_HEADINGS) return headings.join('; ');
  return `${headings.length} sections, "${headings[0]}" down to "${headings.at(-1)}"`;
}
