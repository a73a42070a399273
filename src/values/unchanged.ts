import type { Chart } from '../model/chart';
import { mergeValues } from '../model/values';
import { groupBy, unique } from '../util/collections';
import { type Json, type JsonObject, objectsIn, sameJson } from '../util/json';
import { lazy, memoize, once } from '../util/memoize';
import { type FieldPath, differences, formatPath, valueAt } from '../util/path';
import { documentsOf, fileOf } from './output';
import { allDefaultsOf, mountsOf } from './settings';
import { enabledTemplatesOf, subchartSwitchesOf, templateFilesOf } from './templates/files';
import { type Reader, overlap, reachOf } from './templates/reach';

/** A chart, the user's values for it, and what Helm made of the two. */
export interface RenderedChart {
  readonly chart: Chart;
  readonly values: JsonObject;
  readonly output: string;
}

/** How two such differ, apart from their code. */
interface Changes {
  /** The keys whose value, default or given, changed in more than its text. */
  readonly keys: readonly FieldPath[];
  /** Whether a template printed the same, but for checksums and the texts that changed. */
  printsTheSame(file: string): boolean;
}

const CHECKSUM = /^ +\S*(?:checksum|hash|sha256)\S*: ["']?[\da-f]{8,}["']?$/gim;

/**
 * Tells the keys that cannot have been lost, without a render of their own. Each template that could see such a key
 * has the same code as before, sees the same values but for texts such as a version, and printed the same but for
 * those texts. False means only that a render must decide.
 */
export function unchangedKeys(old: RenderedChart, next: RenderedChart): (key: FieldPath) => boolean {
  const changes = changesBetween(old, next);
  const switches = subchartSwitchesOf(old.chart);
  const keepsSwitches =
    wiringOf(old.chart) === wiringOf(next.chart) &&
    !switches.some((key) => changes.keys.some((path) => overlap(key, path)));
  const isAllUnchanged = changes.keys.length === 0 && hasSameTemplates(old, next, changes);
  const mayBeRead = topKeyFinder(next.chart);
  const hasUnchangedReaders = lazy(() => readerJudge(old, next, changes));
  return (key) => {
    if (!sameJson(valueAt(old.values, key), valueAt(next.values, key))) return false;
    if (switches.some((path) => overlap(path, key)))
      return keepsSwitches && switches.map(formatPath).includes(formatPath(key));
    return (isAllUnchanged && mayBeRead(key)) || hasUnchangedReaders()(key);
  };
}

/** Most bumps change only versions, and then there is no need to read which template sees which key. */
function hasSameTemplates(old: RenderedChart, next: RenderedChart, changes: Changes): boolean {
  const [before = [], after = []] = [old, next].map(({ chart, values }) =>
    enabledTemplatesOf(chart, values).map(({ file, path, mount }) => ({
      file,
      bytes: mount.chart.files.get(path) ?? Buffer.of(),
    })),
  );
  const isSame = ({ file, bytes }: (typeof before)[number], index: number): boolean =>
    after[index]?.file === file && Buffer.compare(bytes, after[index].bytes) === 0;
  return (
    before.length === after.length && before.every(isSame) && before.every(({ file }) => changes.printsTheSame(file))
  );
}

/** Whether a key's first step is a subchart or a word of some template. Any other is likely to be reported as unused. */
function topKeyFinder(chart: Chart): (key: FieldPath) => boolean {
  const texts = lazy(() =>
    templateFilesOf(chart).map(({ path, mount }) => Buffer.from(mount.chart.files.get(path) ?? [])),
  );
  const known = new Map(mountsOf(chart).map(({ prefix }) => [prefix[0], true]));
  return ([top = '']) => once(known, top, () => texts().some((text) => text.includes(String(top))));
}

function readerJudge(old: RenderedChart, next: RenderedChart, changes: Changes): (key: FieldPath) => boolean {
  const [before, after] = [reachOf(old.chart, old.values), reachOf(next.chart, next.values)];
  const successors = new Map(after.readers.map((reader) => [reader.template.file, reader]));
  const isUnchanged = memoize(({ template: { file }, code, keys }: Reader): boolean => {
    const successor = successors.get(file);
    return (
      successor?.code.length === code.length &&
      code.every((text, index) => text === successor.code[index]) &&
      !changes.keys.some((change) => keys.some((key) => overlap(key, change))) &&
      changes.printsTheSame(file)
    );
  });
  // A template that changes the values can take a key from readers that are as they were.
  const steady = new Set(
    before.readers.filter((reader) => reader.mutates && isUnchanged(reader)).map(({ template }) => template.file),
  );
  const hasNewMutation = [...before.readers, ...after.readers].some(
    ({ mutates, template }) => mutates && !steady.has(template.file),
  );
  return (key) => {
    const readers = before.readersOf(key);
    // A key that nothing could see is probed, which costs no render, so that it can be reported as unused.
    return readers.length > 0 && !hasNewMutation && readers.every(isUnchanged);
  };
}

function changesBetween(old: RenderedChart, next: RenderedChart): Changes {
  const merged = [old, next].map(({ chart, values }) => mergeValues(allDefaultsOf(chart), values));
  const valuesAt = (path: FieldPath): (Json | undefined)[] => merged.map((all) => valueAt(all, path));
  const isText = (value: Json | undefined): value is string =>
    typeof value === 'string' && value !== '' && !value.includes('{{');
  const byKind = groupBy(differences(merged[0], merged[1]), (path) => valuesAt(path).every(isText));
  const versions = [old, next].flatMap(({ chart }) =>
    mountsOf(chart).flatMap((mount) => [mount.chart.version, mount.chart.appVersion]),
  );
  const texts = unique([...(byKind.get(true) ?? []).flatMap(valuesAt), ...versions].filter(isText));
  const longestFirst = texts.sort((a, b) => b.length - a.length).map((text) => text.replace(/[^\w\s]/g, '\\$&'));
  const changed = new RegExp(longestFirst.join('|') || '$^', 'g');

  const documents = [old, next].map(({ output }) => groupBy(documentsOf(output), fileOf));
  const isSame = (file: string): boolean => {
    const [before, after] = documents.map((byFile) =>
      (byFile.get(file) ?? []).map((text) => text.replace(CHECKSUM, '').replace(changed, '\0')).sort(),
    );
    return sameJson(before, after);
  };
  // A post-renderer drops the comments that name the templates, so what has none may be any template's.
  const isUnnamedSame = isSame('');
  return { keys: byKind.get(false) ?? [], printsTheSame: (file) => isUnnamedSame && isSame(file) };
}

/** Which subcharts there are, and which keys switch them. */
function wiringOf(top: Chart): string {
  return JSON.stringify(
    mountsOf(top).map(({ prefix, chart }) => [
      prefix,
      [...chart.files.keys()].some((path) => /^(?:templates|crds)\//.test(path)),
      objectsIn(chart.metadata.dependencies).map(({ name, alias, condition, tags }) => [name, alias, condition, tags]),
    ]),
  );
}
