import type { Chart } from '../../model/chart';
import { groupBy, uniqueBy } from '../../util/collections';
import type { Json, JsonObject } from '../../util/json';
import { memoize, once } from '../../util/memoize';
import { type FieldPath, startsWithPath } from '../../util/path';
import { decodeText } from '../../yaml/text';
import { allDefaultsOf, mountsOf } from '../settings';
import { type TemplateFile, enabledTemplatesOf, subchartSwitchesOf } from './files';
import { type Reads, readsIn } from './reads';

/** A template that Helm runs with these values, with all that it may run in turn. */
export interface Reader {
  readonly template: TemplateFile;
  /** Its own text, and that of each template, value and file that it may run. */
  readonly code: readonly string[];
  /** The templates that must be there for it to run. */
  readonly needs: ReadonlySet<string>;
  /** It may see anything at or below these keys of the top chart's values. */
  readonly keys: readonly FieldPath[];
  /** It may change what later templates see. */
  readonly mutates: boolean;
}

/** Which templates can see which keys, from a reading that errs towards "can". */
export interface Reach {
  readonly readers: readonly Reader[];
  /** Those whose output the key can change. */
  readersOf(path: FieldPath): readonly Reader[];
}

/** Two versions of a chart have most of their files in common, and so have the releases of a repository. */
const readsByText = new Map<string, ReturnType<typeof readsIn>>();
const MOST_TEXTS_KEPT = 2000;

const readsOfFile = memoize((bytes: Uint8Array) => {
  const text = decodeText(bytes);
  if (readsByText.size > MOST_TEXTS_KEPT) readsByText.clear();
  return once(readsByText, text, () => readsIn(text));
});

const MAY_BE_TEMPLATE = /^(?!templates\/|values\.yaml$|values\.schema\.json$|[^/]*\.md$)/;

const reachFor = memoize((chart: Chart) => memoize((values: JsonObject) => findReach(chart, values)));

/** `values` are the user's, which may hold templates for `tpl`. */
export function reachOf(chart: Chart, values: JsonObject): Reach {
  return reachFor(chart)(values);
}

function findReach(chart: Chart, values: JsonObject): Reach {
  const named = new Map<string, Reads[]>();
  const homes = new Map<Reads, string>();
  const files = enabledTemplatesOf(chart, values).map((template) => {
    const all = readsOfFile(template.mount.chart.files.get(template.path) ?? Buffer.of());
    for (const reads of all) {
      const name = reads.name ?? `${chart.name}/${template.file}`;
      named.set(name, [...(named.get(name) ?? []), reads]);
      homes.set(reads, template.file);
    }
    return { template, reads: all[0] };
  });
  const matching = new Map<string, Reads[]>();
  const calleesOf = (name: string | readonly string[]): Reads[] =>
    typeof name === 'string'
      ? (named.get(name) ?? [])
      : once(matching, name.join('\n'), () =>
          [...named].flatMap(([known, reads]) => (name.every((part) => known.includes(part)) ? reads : [])),
        );
  const inValues = [allDefaultsOf(chart), values].flatMap(templatesInValues);

  function readerOf({ template, reads: own }: (typeof files)[number]): Reader {
    // The value tells whether it is called with the whole context.
    const reached = new Map<Reads, boolean>();
    const visit = (reads: Reads, hasContext: boolean): void => {
      if (reached.get(reads) === true || reached.get(reads) === hasContext) return;
      reached.set(reads, hasContext);
      for (const { name, passesContext } of reads.calls)
        for (const callee of calleesOf(name)) visit(callee, hasContext && passesContext);
    };
    const uses = (use: Parameters<Reads['uses']['has']>[0]): boolean =>
      [...reached.keys()].some((reads) => reads.uses.has(use));
    visit(own, true);

    let keys: FieldPath[];
    let size: number;
    // A value that it hands to `tpl` may name more values.
    do {
      size = reached.size;
      keys = keysSeenBy(chart, template, reached, uses('subcharts'));
      if (!uses('tpl')) break;
      for (const { path, reads } of inValues)
        if (keys.some((key) => overlap(key, path))) reads.forEach((each) => visit(each, true));
      if (uses('files')) readsOfOtherFiles(template.mount.chart).forEach((each) => visit(each, true));
    } while (reached.size > size);

    const all = [...reached.keys()];
    const needs = new Set([template.file, ...all.flatMap((reads) => homes.get(reads) ?? [])]);
    return { template, code: all.map(({ text }) => text), needs, keys, mutates: uses('mutation') };
  }

  const readers = files.filter(({ template }) => template.runs).map(readerOf);
  const byTopKey = groupBy(
    readers.flatMap((reader) => reader.keys.map((key) => ({ reader, key }))),
    ({ key }) => key[0],
  );
  return {
    readers,
    readersOf(path) {
      const near = [...(byTopKey.get(undefined) ?? []), ...(byTopKey.get(path[0]) ?? [])];
      const found = new Set(near.filter(({ key }) => overlap(key, path)).map(({ reader }) => reader));
      return [...found].some(({ mutates }) => mutates) ? readers : [...found];
    },
  };
}

/** One key is at or below the other. A list counts as one value. */
export function overlap(a: FieldPath, b: FieldPath): boolean {
  return startsWithPath(a, b) || startsWithPath(b, a);
}

function keysSeenBy(
  top: Chart,
  { mount }: TemplateFile,
  reached: ReadonlyMap<Reads, boolean>,
  entersSubcharts: boolean,
): FieldPath[] {
  const own = [...reached].flatMap(([reads, hasContext]) =>
    hasContext && reads.uses.has('context') ? [[]] : reads.keys,
  );
  const prefixes = entersSubcharts ? mountsOf(mount.chart, mount.prefix).map(({ prefix }) => prefix) : [mount.prefix];
  const keys = uniqueBy(own, (key) => key.join('\n')).flatMap((key) =>
    prefixes.flatMap((prefix) => {
      if (key.length > 0 && key[0] !== 'global') return [[...prefix, ...key]];
      // Globals come down from each chart above.
      const inherited = prefix.map((_, depth) => [...prefix.slice(0, depth), 'global', ...key.slice(1)]);
      return [[...prefix, ...key], ...inherited];
    }),
  );
  // A subchart's switch also decides whether its defaults and named templates are there for the charts around it.
  return [...keys, ...subchartSwitchesOf(top)];
}

const readsOfOtherFiles = memoize((chart: Chart): Reads[] =>
  [...chart.files].flatMap(([path, bytes]) =>
    MAY_BE_TEMPLATE.test(path) && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes('{{')
      ? readsOfFile(bytes)
      : [],
  ),
);

const templatesInValues = memoize((values: JsonObject): { path: FieldPath; reads: Reads[] }[] => {
  const found: { path: FieldPath; reads: Reads[] }[] = [];
  const visit = (node: Json | undefined, path: FieldPath): void => {
    if (typeof node === 'string' && node.includes('{{')) found.push({ path, reads: readsIn(node) });
    if (typeof node !== 'object' || node === null) return;
    for (const [key, child] of Object.entries(node)) {
      // A map that goes through `tpl` whole has its keys rendered too.
      visit(key, path);
      if (typeof child !== 'string' || child.includes('{{')) visit(child, [...path, key]);
    }
  };
  visit(values, []);
  return found;
});
