// A repo's helmfiles, and the files that each may read, as far as their text tells without evaluating it.
import { basename, dirname, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { readText } from '../../sources/files';
import { type Tree, nameIn } from '../../sources/tree';
import { groupBy, unique } from '../../util/collections';
import type { Json } from '../../util/json';
import { folderDigest } from '../deployable-content';

/** A helmfile that no other includes, or a `helmfile.d`. */
export interface Helmfile {
  readonly path: string;
  /** Its own files. */
  readonly states: readonly string[];
  /** Those, and the files and folders that they name, however deep. */
  readonly reach: readonly string[];
}

const YAML = /\.ya?ml(?:\.gotmpl)?$/;
const STATE_KEY = /^(?:releases|helmfiles|bases):/m;
const NAMES_FILES = /^(?:releases|helmfiles|bases|environments|templates):/m;

export function findHelmfiles(tree: Tree, paths: readonly string[]): Helmfile[] {
  const isHelmfile = (path: string): boolean =>
    /helmfile/i.test(nameIn(tree, path)) &&
    YAML.test(path) &&
    (/^helmfile\.ya?ml/.test(basename(path)) || STATE_KEY.test(readText(path)));
  const byStart = groupBy(paths.filter(isHelmfile), (path) =>
    basename(dirname(path)) === 'helmfile.d' ? dirname(path) : path,
  );
  const all = [...byStart].map(([path, states]) => ({ path, states, reach: reachOf(states, paths) }));
  const includes = (one: Helmfile, other: Helmfile): boolean => other.states.every((file) => one.reach.includes(file));
  return all.filter((helmfile) => !all.some((other) => includes(other, helmfile) && !includes(helmfile, other)));
}

export function digestOf(tree: Tree, paths: readonly string[]): Json {
  return paths.map((path) => [nameIn(tree, path), folderDigest({ tree, path })]);
}

/** The files in its reach that may be parts of its state, with their text. */
export function partsOf({ reach }: Helmfile): string[] {
  return reach.filter((path) => YAML.test(path)).map(readText);
}

/** The names below each `environments:` that no template writes. */
export function environmentsIn(text: string): string[] {
  return [...text.matchAll(/^environments:(.*(?:\n(?:[ #{].*|\r?$))*)/gm)].flatMap(([, block = '']) => {
    const keys = [...block.matchAll(/^( +)["']?([\w.-]+)["']?:/gm)];
    return keys.filter(([, indent]) => indent === keys[0]?.[1]).map(([, , name = '']) => name);
  });
}

function reachOf(states: readonly string[], paths: readonly string[]): string[] {
  const reach = new Set(states);
  for (const file of reach) {
    const text = YAML.test(file) || file.endsWith('.gotmpl') ? readText(file) : '';
    if (!states.includes(file) && !file.endsWith('.gotmpl') && !NAMES_FILES.test(text)) continue;
    // A path in a base or a template counts from the helmfile that includes it.
    for (const folder of unique([file, ...states].map(dirname)))
      for (const path of namedIn(text, folder, paths)) reach.add(path);
  }
  return [...reach].sort();
}

/** The files that a text names, and the folders of the charts. What a template fills in may be anything. */
function namedIn(text: string, folder: string, paths: readonly string[]): string[] {
  const code = text.replace(/(?:^|\s)#.*/g, '');
  const wild = code.replace(/\{\{`.*?`\}\}|\{\{.*?\}\}|%[sv]/g, '*');
  const words = [code.replace(/%[sv]/g, '*'), wild].flatMap((each) => each.match(/[\w.*/@-]+/g) ?? []);
  const patterns = unique(words.filter((word) => /[a-z]/i.test(word) && !word.startsWith('/'))).map((word) =>
    relative('/', resolve(folder, word.replace(/\*+/g, '*'))),
  );
  if (patterns.length === 0) return [];
  const isNamed = picomatch(patterns, { dot: true });
  const isChart = picomatch(
    [...wild.matchAll(/\b(?:chart|directory): *["']?([\w.*/@-]*\w[\w.*/@-]*|\.[./]*)/g)].map(
      ([, chart = '']) => `${relative('/', resolve(folder, chart))}/**`,
    ),
    { dot: true },
  );
  return paths.flatMap((path) => {
    const name = relative('/', path);
    if (!isNamed(name) && !isChart(name)) return [];
    return basename(path) === 'Chart.yaml' ? [path, dirname(path)] : [path];
  });
}
