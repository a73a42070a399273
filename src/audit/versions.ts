import semver, { type SemVer } from 'semver';
import { uniqueBy } from '../util/collections';

export const STEPS = ['patch', 'minor', 'latest'] as const;
export type Step = (typeof STEPS)[number];

/** A git tag may start with the name of its chart: `shop-1.2.3`. */
export function splitVersion(text: string): { prefix: string; version: SemVer } | undefined {
  const [, prefix = '', rest] = /^(.*?)v?(\d+\.\d+\.\d+.*)$/.exec(text) ?? [];
  const version = semver.parse(rest);
  return version && /^$|^\w.*[-/_@]$/.test(prefix) ? { prefix, version } : undefined;
}

/** The versions that `current` can move to, oldest first. Only a prerelease moves to another. */
export function versionsAfter(current: string, all: readonly string[], step: Step): string[] {
  const from = splitVersion(current);
  if (!from) return [];
  const isWithin = ({ major, minor, prerelease }: SemVer): boolean =>
    (prerelease.length === 0 || from.version.prerelease.length > 0) &&
    (step === 'latest' || (major === from.version.major && (step === 'minor' || minor === from.version.minor)));
  const candidates = all.flatMap((text) => {
    const { prefix, version } = splitVersion(text) ?? {};
    return version && prefix === from.prefix && version.compare(from.version) > 0 && isWithin(version)
      ? [{ text, version }]
      : [];
  });
  // Some registries hold each version both with and without a `v`.
  const differs = (text: string): number => Number(text.startsWith('v') !== current.startsWith('v'));
  candidates.sort((a, b) => a.version.compare(b.version) || differs(a.text) - differs(b.text));
  return uniqueBy(candidates, ({ version }) => version.version).map(({ text }) => text);
}

/** What keeps a version from passing; nothing when it passes. */
export type Faults = (index: number) => Promise<readonly string[]>;

/** Up to this many versions between two that fail are each tried. */
const TRIED_IN_FULL = 8;

/**
 * The index of the highest version that passes, or -1. A later version may mend a break, so this is no plain
 * bisection: only a long run of versions whose two ends have the same fault is taken to have it throughout.
 */
export async function highestPassing(count: number, faultsAt: Faults): Promise<number> {
  const between = async (low: number, failing: number): Promise<number> => {
    if (failing - low < 2) return -1;
    const middle = Math.floor((low + failing) / 2);
    const [own, above] = [await faultsAt(middle), await faultsAt(failing)];
    const isOneFault = failing - middle > TRIED_IN_FULL && own.some((fault) => above.includes(fault));
    const higher = isOneFault ? -1 : await between(middle, failing);
    if (higher >= 0) return higher;
    return own.length === 0 ? middle : between(low, middle);
  };
  return (await faultsAt(count - 1)).length === 0 ? count - 1 : between(-1, count - 1);
}
