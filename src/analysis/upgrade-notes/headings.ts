// Which upgrades a heading such as "To 3.0.0", "From 1.x to 2.x" or "v34" is about.
import SemVer from 'semver/classes/semver';

/** An upgrade of a chart, from one version to a later one. */
export interface Crossing {
  readonly from: SemVer;
  readonly to: SemVer;
}

interface Mention {
  /** The lowest version that it stands for: 3.0.0 for `3.x`. */
  readonly lowest: SemVer;
  /** The first version after those that it stands for: 4.0.0 for `3.x`. */
  readonly next: SemVer;
  /** The words between it and the mention before it. */
  readonly lead: string;
}

const VERSION =
  /(?<![\w.])v?(\d{1,9})(?:\.(\d{1,9}|[x*]))?(?:\.(\d{1,9}|[x*]))?(?:-((?:rc|alpha|beta)\.?[1-9]\d?))?(?![\w-])/g;

/** What may stand before a chart's version. After any other word, as in "Helm 3" or "Step 2", a number is not one. */
const LEAD_WORDS =
  /\b(?:upgrad\w*|updat\w*|migrat\w*|breaking|changes?|notes?|notable|what'?s|new|major|releases?|helm charts?|charts?|versions?|existing|an?|the|from|form|to|of|in|for|or|and|before|since|prior|below|less|older|earlier|than)\b/g;

const LEADS_TO_TARGET = /\bto\b|->|=>|→/;
const LEADS_TO_BOUND = /<(?!=)|\b(?:before|prior|below|than)\b/;
const LEADS_TO_ORIGIN = /\b(?:from|form)\b|<=/;

/** Undefined for a heading that names no version of the chart. */
export function isCrossed(heading: string, chartName: string, { from, to }: Crossing): boolean | undefined {
  const mentions = mentionsIn(heading.toLowerCase().replaceAll(chartName.toLowerCase(), ' '));
  const [first] = mentions;
  if (!first) return undefined;
  const reaches = (version: SemVer): boolean => from.compare(version) < 0 && to.compareMain(version) >= 0;
  const target = mentions.find(({ lead }) => LEADS_TO_TARGET.test(lead) && !LEADS_TO_BOUND.test(lead));
  if (target) return reaches(target.lowest);
  if (LEADS_TO_BOUND.test(first.lead)) return reaches(first.lowest);
  // "From >= 3.0.0" holds for as long as the release is in that major version, and "From 3.x" once it leaves it.
  if (first.lead.includes('>'))
    return from.compare(first.lowest) >= 0 && from.major === first.lowest.major && to.major > from.major;
  return reaches(LEADS_TO_ORIGIN.test(first.lead) ? first.next : first.lowest);
}

function mentionsIn(heading: string): Mention[] {
  const mentions: Mention[] = [];
  let position = 0;
  for (const match of heading.matchAll(VERSION)) {
    const lead = heading.slice(position, match.index);
    const [text, major, minor, patch, prerelease] = match;
    const isBareNumber = minor === undefined && !text.startsWith('v') && !/\b(?:to|version|from)\b/.test(lead);
    if (isBareNumber || /[a-z]/.test(lead.replace(LEAD_WORDS, ''))) break;
    const numbers = [major, minor, patch].map(Number).filter((part) => !Number.isNaN(part));
    const lowest = new SemVer([...numbers, 0, 0].slice(0, 3).join('.') + (prerelease ? `-${prerelease}` : ''));
    const step = numbers.length === 1 ? 'major' : numbers.length === 2 ? 'minor' : 'patch';
    mentions.push({ lowest, next: new SemVer(lowest.version).inc(step), lead });
    position = match.index + text.length;
  }
  return mentions;
}
