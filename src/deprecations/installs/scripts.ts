import { posix } from 'node:path';
import type { Install, TextFile } from '../inventory';
import { linesOf, wordsOf } from '../uses/scripts';
import type { Lookup } from './lookup';
import { assigned, chartAt } from './values';

const TAKES_A_PATH = /^(?:-f|--values|--set.*|--repo|--kubeconfig|--post-renderer)$/;

/** `helm upgrade shop repo/shop -f values.yaml --set a=b`, and its kin. */
export function scriptInstalls({ file, text }: TextFile, lookup: Lookup): Install[] {
  if (!text.includes('helm ')) return [];
  return linesOf(text, (line) => ({ file, line })).flatMap(({ text: line, locate }) => {
    const [, command] = /\bhelm (?:upgrade|install|template) ([^|;&]*)/.exec(line) ?? [];
    if (command === undefined) return [];
    const words = wordsOf(command.replace(/(\s--[\w-]+)=/g, '$1 '));
    const argumentsOf = (flag: RegExp): string[] => words.filter((_, index) => flag.test(words[index - 1] ?? ''));
    const chart = words.find((word, index) => word.includes('/') && !TAKES_A_PATH.test(words[index - 1] ?? ''));
    const values = [
      ...argumentsOf(/^(?:-f|--values)$/).flatMap((path) => lookup.valuesFile(posix.normalize(path))),
      ...argumentsOf(/^--set/).flatMap((list) => list.split(',').map((pair) => assigned(pair, locate, file))),
    ];
    return chart ? [{ ...chartAt(chart), version: argumentsOf(/^--version$/)[0], locate, values }] : [];
  });
}
