import { containersOf } from '../../kubernetes/pods';
import type { Resource } from '../../model/resource';
import { asObject, stringsIn } from '../../util/json';
import { type Location, locate } from '../../util/location';
import { memoize } from '../../util/memoize';
import { type FieldPath, scalarsOf } from '../../util/path';
import { locateInText } from '../../yaml/embedded';
import type { Inventory } from '../inventory';
import type { Listed, Use } from './use';

/** One line of a script, with its continuations joined. */
export interface Line {
  readonly text: string;
  readonly resource?: Resource;
  readonly locate: () => Location | undefined;
}

const COMMENT = /^\s*(?:#|\/\/|--\s)/;

export function linesOf(
  script: string,
  locateLine: (line: number) => Location | undefined,
  resource?: Resource,
): Line[] {
  let next = 1;
  return script.split(/(?<![\\|]\r?)\n/).flatMap((written) => {
    const line = next;
    next += written.split('\n').length;
    const text = written.replace(/\\?\r?\n/g, ' ');
    return COMMENT.test(text) ? [] : [{ text, resource, locate: () => locateLine(line) }];
  });
}

function linesInField(resource: Resource, path: FieldPath, text: string): Line[] {
  return linesOf(text, (line) => locateInText(resource.origin, path, text, line), resource);
}

/** Script files, the commands of containers, and the scripts that ConfigMaps hold. */
export const scriptsOf = memoize(({ resources, scripts = [] }: Inventory): Line[][] => [
  ...scripts.map(({ file, text }) => linesOf(text, (line) => ({ file, line }))),
  ...resources.flatMap(scriptsInResource),
]);

function scriptsInResource(resource: Resource): Line[][] {
  if (resource.kind === 'ConfigMap') {
    return Object.entries(asObject(resource.body.data)).flatMap(([key, text]) =>
      typeof text === 'string' && /\.(?:ba)?sh$|^#!|kubectl /m.test(`${key}\n${text}`)
        ? [linesInField(resource, ['data', key], text)]
        : [],
    );
  }
  return containersOf(resource).map(({ value: { command, args, image }, path }) => {
    const scripts = scalarsOf({ command, args }, path).flatMap(([at, text]) =>
      typeof text === 'string' && /\s/.test(text) ? linesInField(resource, at, text) : [],
    );
    // An image whose entry point is kubectl gets only the arguments.
    const program = command === undefined && typeof image === 'string' && image.includes('kubectl') ? ['kubectl'] : [];
    const words = [...program, ...stringsIn(command), ...stringsIn(args)].filter((word) => !/\s/.test(word));
    const start = [...path, args === undefined ? 'command' : 'args'];
    return [...scripts, { text: words.join(' '), resource, locate: () => locate(resource.origin, start) }];
  });
}

export function useInLine(item: Listed, { resource, locate }: Line): Use {
  return { ...item, resource, locate, path: item.entry.name };
}

/** Whether `word` stands in the text, and not as part of a longer name. */
export function hasWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[\w-]/.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true;
  }
  return false;
}

export function wordsOf(command: string): string[] {
  return (command.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) => word.replace(/["']/g, ''));
}

const KUBECTL = /\b(?:kubectl|oc)\b[^|;&]*|\$[({]?KUBECTL\b[^|;&]*/g;
const VERBS = new Set(['get', 'wait', 'describe', 'delete', 'edit', 'patch', 'label', 'annotate', 'scale', 'explain']);
const TAKES_A_VALUE =
  /^(?:-[nolfpc]|--(?:namespace|output|selector|filename|for|timeout|context|kubeconfig|type|patch|field-selector))$/;

/** The resource types that a line's kubectl commands name, in lower case: `hi`, `hermesinstances.hermes.agent`. */
export function kubectlTypesIn(line: string): string[] {
  return Array.from(line.matchAll(KUBECTL)).flatMap(([command]) => {
    const words = wordsOf(command);
    const operands = words.filter(
      (word, index) => !word.startsWith('-') && !TAKES_A_VALUE.test(words[index - 1] ?? ''),
    );
    const verb = operands.findIndex((word) => VERBS.has(word));
    const [first = '', ...rest] = verb < 0 ? [] : operands.slice(verb + 1);
    const typed = [first, ...rest.filter((word) => word.includes('/'))];
    return typed.flatMap((word) =>
      word
        .replace(/[/)].*/, '')
        .toLowerCase()
        .split(','),
    );
  });
}
