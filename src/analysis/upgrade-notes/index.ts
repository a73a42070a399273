// What a chart's authors wrote about the versions that an upgrade crosses. No verdict rests on it.
import parseVersion from 'semver/functions/parse';
import type { Chart } from '../../model/chart';
import type { UpgradeNote } from '../../model/report';
import { compareText } from '../../util/collections';
import { CheckError } from '../../util/errors';
import { type Json, asArray, asObject, asString, objectsIn } from '../../util/json';
import { parseYaml } from '../../yaml/parse';
import { decodeText } from '../../yaml/text';
import { type Crossing, isCrossed } from './headings';
import { sectionsOf } from './sections';

const NOTES_FILE =
  /^(?:docs?\/)?(?:readme|upgrad|migrat|breaking|change|history|release)[\w-]*(?:\.(?:md|markdown|txt))?$/i;
const CHANGELOG = /(?:change|history|release)[^/]*$/i;
const ANNOTATION = 'artifacthub.io/changes';
const LONGEST_TEXT = 20_000;

/** The chart's own notes, then those of each subchart whose version rises. */
export function upgradeNotesOf(old: Chart, next: Chart): UpgradeNote[] {
  return notesOfTree(old.version, next, old, '');
}

function notesOfTree(oldVersion: string, chart: Chart, old: Chart | undefined, folder: string): UpgradeNote[] {
  const [from, to] = [oldVersion, chart.version].map((version) => parseVersion(version, { loose: true }));
  const own =
    from && to && from.compare(to) < 0 ? [...notesInFiles(chart, { from, to }), ...annotatedChanges(chart)] : [];
  const below = chart.subcharts
    .filter(({ metadata }) => metadata.type !== 'library')
    .flatMap((subchart) => {
      const earlier = old?.subcharts.find(({ name }) => name === subchart.name);
      // Helm stores no subchart of a release, only the version that Chart.yaml asks for.
      const declared = objectsIn(old?.metadata.dependencies).find(({ name }) => name === subchart.name)?.version;
      const version = earlier?.version ?? asString(declared) ?? subchart.version;
      return notesOfTree(version, subchart, earlier, `${folder}charts/${subchart.name}/`);
    });
  return [...own.map((note) => ({ ...note, file: folder + note.file })), ...below];
}

/** A guide to upgrading comes before a changelog, which says more and matters less. */
function notesInFiles({ name, files }: Chart, crossing: Crossing): UpgradeNote[] {
  return [...files]
    .filter(([file]) => NOTES_FILE.test(file))
    .sort(([a], [b]) => Number(CHANGELOG.test(a)) - Number(CHANGELOG.test(b)) || compareText(a, b))
    .flatMap(([file, bytes]) => notesIn(decodeText(bytes), name, crossing).map((note) => ({ file, ...note })));
}

function notesIn(markdown: string, chartName: string, crossing: Crossing): Omit<UpgradeNote, 'file'>[] {
  const lines = markdown.split(/\r?\n/);
  const versioned = sectionsOf(lines).flatMap((section) => {
    const crossed = isCrossed(section.heading, chartName, crossing);
    return crossed === undefined ? [] : { ...section, crossed };
  });
  return versioned.flatMap(({ heading, line, end, crossed }, index) => {
    if (!crossed) return [];
    // Some changelogs put a patch release below its minor one, and it must not come along.
    const body = lines.slice(line + 1, Math.min(end, versioned[index + 1]?.line ?? end));
    const text = body
      .join('\n')
      .replace(/^[=-]{3,}/, '')
      .trim();
    return { heading, line: line + 1, text: text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text };
  });
}

/** Artifact Hub's annotation describes the chart's own version alone. */
function annotatedChanges({ metadata, version }: Chart): UpgradeNote[] {
  const written = asString(asObject(metadata.annotations)[ANNOTATION])?.trim();
  return written ? [{ file: 'Chart.yaml', heading: `Changes in ${version}`, text: asList(written) }] : [];
}

function asList(written: string): string {
  const describe = (entry: Json): string => {
    const { kind, description } = asObject(entry);
    return `- ${[kind, description ?? entry].filter((part) => typeof part === 'string').join(': ')}`;
  };
  try {
    const entries = asArray(parseYaml(written, ANNOTATION));
    return entries.every((entry) => asString(entry) ?? asObject(entry).description)
      ? entries.map(describe).join('\n') || written
      : written;
  } catch (error) {
    // It is only shown, so text that is no YAML does as it is.
    if (error instanceof CheckError) return written;
    throw error;
  }
}
