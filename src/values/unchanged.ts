import type { Chart } from '../model/chart';
import { mergeValues } from '../model/values';
import { groupBy } from '../util/collections';
import { type JsonObject, objectsIn, sameJson } from '../util/json';
import { lazy, memoize } from '../util/memoize';
import { type FieldPath, differences, formatPath, valueAt } from '../util/path';
import { splitDocuments } from '../yaml/documents';
import { fileOf } from './output';
import { allDefaultsOf, mountsOf } from './settings';
import { subchartSwitchesOf } from './templates/files';
import { type Reader, overlap, reachOf } from './templates/reach';
import { isEnabledWith } from './templates/slices';

/** A chart, the user's values for it, and what Helm made of the two. */
export interface RenderedChart {
  readonly chart: Chart;
  readonly values: JsonObject;
  readonly output: string;
}

const CHECKSUM = /^ +\S*(?:checksum|hash|sha256)\S*: ["']?[\da-f]{8,}["']?$/gim;

/**
 * Tells the keys that cannot have been lost, without a render of their own. Each template that could see such a key
 * has the same code as before, sees the same values but for texts such as a version, and printed the same but for
 * those texts. False means only that a render must decide.
 */
export function unchangedKeys(old: RenderedChart, next: RenderedChart): (key: FieldPath) => boolean {
  const [before, after] = [old, next].map(({ chart, values }) => mergeValues(allDefaultsOf(chart), values));
  const changes = groupBy(differences(before, after), (path) => {
    const [was, is] = [valueAt(before, path), valueAt(after, path)];
    return [was, is].every((text) => typeof text === 'string' && text !== '' && !text.includes('{{'))
      ? 'text'
      : 'other';
  });
  const otherChanges = changes.get('other') ?? [];
  const changedTexts = [
    ...(changes.get('text') ?? []).flatMap((path) => [before, after].map((all) => valueAt(all, path) as string)),
    ...[old, next].flatMap(({ chart }) =>
      mountsOf(chart).flatMap(({ chart: each }) => [each.version, each.appVersion ?? '']),
    ),
  ];
  const [printedBefore, printedAfter] = [printedBy(old, changedTexts), printedBy(next, changedTexts)];

  const [oldReach, newReach] = [reachOf(old.chart, old.values), reachOf(next.chart, next.values)];
  const [ran, runs] = [isEnabledWith(old.chart, old.values), isEnabledWith(next.chart, next.values)];
  const successors = new Map(newReach.readers.filter(runs).map((reader) => [reader.template.file, reader]));
  const isUnchanged = memoize(({ template: { file }, code, keys }: Reader): boolean => {
    const successor = successors.get(file);
    return (
      successor?.code.length === code.length &&
      code.every((text, index) => text === successor.code[index]) &&
      !otherChanges.some((change) => keys.some((key) => overlap(key, change))) &&
      printedBefore(file) === printedAfter(file)
    );
  });
  const mutating = [oldReach.readers.filter(ran), [...successors.values()]].map((readers) =>
    readers.filter(({ mutates }) => mutates),
  );
  const mutationsAgree = lazy(
    () => mutating[0]?.length === mutating[1]?.length && mutating[0]?.every(isUnchanged) === true,
  );
  const keptSwitches = switchesKept(old.chart, next.chart, otherChanges);

  return (key) => {
    if (!sameJson(valueAt(old.values, key), valueAt(next.values, key))) return false;
    if (subchartSwitchesOf(old.chart).some((path) => overlap(path, key))) return keptSwitches.has(formatPath(key));
    const readers = oldReach.readersOf(key).filter(ran);
    // A key that nothing could see is probed, which costs no render, so that it can be reported as unused.
    return readers.length > 0 && mutationsAgree() && readers.every(isUnchanged);
  };
}

/** What each template printed, without checksums and the texts that are known to have changed. */
function printedBy({ output }: RenderedChart, changedTexts: readonly string[]): (file: string) => string {
  const documents = groupBy(splitDocuments(output), ({ text }) => fileOf(text.trimStart()));
  const texts = [...new Set(changedTexts)].filter(Boolean).sort((a, b) => b.length - a.length);
  const changed = new RegExp(texts.map((text) => text.replace(/\W/g, (sign) => `\\${sign}`)).join('|') || '$^', 'g');
  return (file) =>
    (documents.get(file) ?? [])
      .map(({ text }) => text.trim().replace(CHECKSUM, '').replace(changed, '\0'))
      .sort()
      .join('\n---\n');
}

/** The keys that switch the same subcharts as before. */
function switchesKept(old: Chart, next: Chart, changes: readonly FieldPath[]): Set<string> {
  const wiringOf = (top: Chart): string =>
    JSON.stringify(
      mountsOf(top).map(({ prefix, chart }) => [
        prefix,
        [...chart.files.keys()].some((path) => /^(?:templates|crds)\//.test(path)),
        objectsIn(chart.metadata.dependencies).map(({ name, alias, condition, tags }) => [
          name,
          alias,
          condition,
          tags,
        ]),
      ]),
    );
  const switches = subchartSwitchesOf(old);
  const isKept =
    wiringOf(old) === wiringOf(next) && !switches.some((key) => changes.some((change) => overlap(key, change)));
  return new Set(isKept ? switches.map(formatPath) : []);
}
