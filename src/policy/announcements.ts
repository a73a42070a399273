import { compareVersions } from '../deprecations/versions';
import { deprecationOf } from '../kubernetes/crd/schema';
import type { Step } from '../model/registry';
import { groupBy } from '../util/collections';
import { memoize } from '../util/memoize';
import { codeSpansIn, dateIn, mentionsIn, subjectOf, versionIn } from './mentions';
import {
  type ChangelogSection,
  type ProjectContents,
  type ProjectRelease,
  type Surface,
  type TableRow,
  surfaceKey,
} from './release';
import { surfacesOf } from './surfaces';

/** Whether a changelog entry or a table's cell is about the surface. */
export function isAbout(markdown: string, surface: Surface): boolean {
  return subjectTest(markdown)(surface);
}

function subjectTest(markdown: string): (surface: Surface) => boolean {
  const subject = subjectOf(markdown);
  const spans = codeSpansIn(subject).join(' ');
  const [inSubject, inSpans, anywhere] = [mentionsIn(subject), mentionsIn(spans || subject), mentionsIn(markdown)];
  // What owns a verb or a label may stand in prose or in an aside. Any other name is code, where some is.
  return (surface) => {
    if (surface.type === 'rbac-verb' || surface.type === 'metric-label') {
      return anywhere(surface) && subject.includes(surface.name);
    }
    if (surface.type === 'metric' && /\blabel\b|\w\{/i.test(subject)) return false;
    return surface.type === 'warning' ? inSubject(surface) : inSpans(surface);
  };
}

export function rowOf({ rows }: ProjectContents, surface: Surface, historical = false): TableRow | undefined {
  return rows.find((row) => row.historical === historical && isRowOf(row, surface));
}

function isRowOf(row: TableRow, surface: Surface): boolean {
  return (row.type ?? surface.type) === surface.type && isAbout(row.surface, surface);
}

/** The release's own section, or "Unreleased" while it has none. */
export function sectionOf({ changelog, version }: ProjectRelease): ChangelogSection | undefined {
  const own = changelog.find((section) => section.version && compareVersions(section.version, version) === 0);
  return own ?? changelog.find((section) => !section.version);
}

/** Whether a surface's own documentation calls it deprecated. */
export function isMarked({ type, name, description = '' }: Surface): boolean {
  if (type === 'field' || type === 'api') return deprecationOf({ description }) !== undefined;
  const notices = description.split(/\.\s/).filter((sentence) => /deprecated/i.test(sentence));
  // A metric's help speaks for its labels too, and may name a label of the successor.
  return notices.map(subjectOf).some((subject) => {
    const isAboutLabel = /\blabels?\b/i.test(subject);
    if (type === 'metric-label') return isAboutLabel && subject.split(/\W+/).includes(name);
    return type !== 'metric' || !isAboutLabel;
  });
}

/** The release's surfaces that a text is about. Of several kinds with such a field, those that it names or that are marked. */
export function surfacesNamedBy(contents: ProjectContents, markdown: string, type?: Surface['type']): Surface[] {
  const isNamed = subjectTest(markdown);
  const named = [...surfacesOf(contents).values()].filter(
    (surface) => (type ?? surface.type) === surface.type && isNamed(surface),
  );
  const words = new Set(markdown.split(/\W+/));
  return [...groupBy(named, (surface) => `${surface.type} ${surface.name}`).values()].flatMap((namesakes) => {
    const singledOut = namesakes.filter((surface) => isMarked(surface) || words.has(surface.owner ?? ''));
    return singledOut.length > 0 ? singledOut : namesakes;
  });
}

/** The surfaces that a release calls deprecated in any way, by `surfaceKey`. */
export const announcedIn = memoize((release: ProjectContents): Map<string, Surface> => {
  const announced = [
    ...release.rows.flatMap((row) => (row.historical ? [] : surfacesNamedBy(release, row.surface, row.type))),
    ...release.changelog.flatMap(({ deprecated }) => deprecated.flatMap((entry) => surfacesNamedBy(release, entry))),
    ...[...surfacesOf(release).values()].filter(isMarked),
  ];
  return new Map(announced.map((surface) => [surfaceKey(surface), surface]));
});

interface StepCheck {
  /** Completes "it lacks ...". */
  readonly wording: (surface: Surface) => string;
  /** Undefined when the project has no source files to look in. */
  readonly isMet: (release: ProjectRelease, surface: Surface) => boolean | undefined;
}

export const STEPS: Record<Step, StepCheck> = {
  'source-marker': {
    wording: () => 'a // Deprecated: comment with the target version and the earliest date',
    isMet: ({ code }, { name }) =>
      code?.markers.some(({ field, text }) => field === name.split('.').at(-1) && versionIn(text) && dateIn(text)),
  },
  'schema-description': {
    wording: () => 'a schema description that starts with DEPRECATED:',
    isMet: (_, { description = '' }) => description.trimStart().startsWith('DEPRECATED:'),
  },
  warning: {
    wording: ({ type }) =>
      type.startsWith('metric') ? 'a notice in its # HELP line' : 'a warning on use that names it',
    isMet: warnsOnUse,
  },
  changelog: {
    wording: () => "an entry under ### Deprecated in the release's section of the changelog",
    isMet: (release, surface) => sectionOf(release)?.deprecated.some((entry) => isAbout(entry, surface)) ?? false,
  },
  table: {
    wording: () => 'a row in the table of active deprecations',
    isMet: (release, surface) => rowOf(release, surface) !== undefined,
  },
};

function warnsOnUse({ code, charts }: ProjectRelease, surface: Surface): boolean | undefined {
  const { type, description, owner } = surface;
  if (type === 'metric' || type === 'metric-label') return isMarked(surface);
  // The API server itself warns of a version that its CRD deprecates.
  if (type === 'api' && description) return true;
  const notices = type === 'values-key' ? charts.find(({ name }) => name === owner)?.notices : code?.notices;
  return notices?.some((notice) => mentionsIn(notice)(surface));
}

export interface StepsTaken {
  readonly missing: readonly Step[];
  readonly unknown: readonly Step[];
}

/** The steps as they stand in `release`, for a surface of this or of another release. */
export function stepsTaken(release: ProjectRelease, surface: Surface, steps: readonly Step[]): StepsTaken {
  const own = surfacesOf(release).get(surfaceKey(surface));
  // Files from after the removal keep nothing of the deprecation but its changelog entry.
  const isMet = (step: Step): boolean | undefined =>
    !own && release.usesLaterFiles && step !== 'changelog'
      ? undefined
      : STEPS[step].isMet(release, own ?? { ...surface, description: undefined });
  const withAnswer = (answer: boolean | undefined): Step[] => steps.filter((step) => isMet(step) === answer);
  return { missing: withAnswer(false), unknown: withAnswer(undefined) };
}
