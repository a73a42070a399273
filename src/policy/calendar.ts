import { minorsBetween } from '../deprecations/versions';
import type { Period, Policy } from '../model/registry';
import { counted } from '../model/words';

export const BUMPS = ['none', 'patch', 'minor', 'major'] as const;
export type Bump = (typeof BUMPS)[number];

export function isAtLeastBump(bump: Bump, needed: Bump): boolean {
  return BUMPS.indexOf(bump) >= BUMPS.indexOf(needed);
}

export function bumpBetween(from: string, to: string): Bump {
  const minors = minorsBetween(from, to);
  if (minors === undefined) return 'major';
  return minors > 0 ? 'minor' : 'patch';
}

/** Before 1.0 a policy may let a minor release stand in for the major. */
export function breakingBump({ minorIsMajorBeforeOne }: Policy, version: string): Bump {
  return minorIsMajorBeforeOne && version.startsWith('0.') ? 'minor' : 'major';
}

/** Calendar months: 31 August and six months is the last day of February. */
export function addMonths(date: string, months: number): string {
  const [year = 0, month = 0, day = 0] = date.split('-').map(Number);
  const lastDay = new Date(Date.UTC(year, month + months, 0)).getUTCDate();
  return new Date(Date.UTC(year, month - 1 + months, Math.min(day, lastDay))).toISOString().slice(0, 10);
}

interface Moment {
  readonly version?: string;
  readonly date?: string;
}

/** The gates that are still shut at `end`, each as "sooner than ...". `lastMinor` is the last release before a major. */
export function shutGates(
  { minors = 0, months = 0 }: Period,
  start: Moment,
  end: Moment,
  lastMinor?: string,
): string[] {
  const gates: string[] = [];
  if (start.version && end.version && minorsPassed(start.version, end.version, lastMinor) < minors) {
    gates.push(`${end.version} is sooner than ${counted(minors, 'minor release')} after ${start.version}`);
  }
  if (start.date && end.date && end.date < addMonths(start.date, months)) {
    gates.push(
      `${end.date} is sooner than ${counted(months, 'month')} after ${start.date} (${addMonths(start.date, months)})`,
    );
  }
  return gates;
}

/** A major release counts as one more minor. */
function minorsPassed(from: string, to: string, lastMinor: string | undefined): number {
  const beforeMajor = lastMinor === undefined ? undefined : minorsBetween(from, lastMinor);
  return minorsBetween(from, to) ?? (beforeMajor ?? Infinity) + 1;
}
