// The keys that a chart's values.yaml shows only in comments.
import type { Setting } from '../../model/values-evidence';
import { type Json, isObject } from '../../util/json';
import { yamlIn } from './edits';

interface Key {
  readonly indent: number;
  readonly name: string;
  /** It is given as `[]`, `{}` or nothing, so the comment below may be its example. */
  readonly isBlank: boolean;
}

const KEY = /^( *)["']?([\w./-]+)["']?:(?: +(.*))?$/;
const LOOKS_LIKE_YAML = /^ *(?:- +\S|["']?[\w./-]+["']?:(?: +\S+(?: +#.*)?| +["'[{].*)? *$)/;

/** Each run of commented lines that reads as YAML, with the key that it belongs below. */
export function examplesIn(valuesYaml: string): Setting[] {
  const examples: Setting[] = [];
  let keys: Key[] = [];
  let run: { column: number; text: string }[] = [];
  const endRun = (): void => {
    const [first] = run;
    const value = first && yamlIn(run.map(({ text }) => text).join('\n'));
    if (first && typeof value === 'object' && value !== null)
      examples.push(placed(value, keys, first.column, first.column + Math.max(indentOf(first.text) - 1, 0)));
    run = [];
  };
  for (const line of valuesYaml.split(/\r?\n/)) {
    const [, before, text] = /^( *)#+(.*)/.exec(line) ?? [];
    if (before !== undefined && text !== undefined && LOOKS_LIKE_YAML.test(text)) {
      if (run[0] && (before.length !== run[0].column || indentOf(text) < indentOf(run[0].text))) endRun();
      run.push({ column: before.length, text });
    } else if (text === undefined || !/^ *#/.test(text)) endRun();
    const [, spaces, name, rest = ''] = KEY.exec(line) ?? [];
    if (spaces === undefined || name === undefined) continue;
    const key = { indent: spaces.length, name, isBlank: /^(?:\[\]|\{\})? *(?:#.*)?$/.test(rest) };
    keys = [...keys.filter(({ indent }) => indent < key.indent), key];
  }
  endRun();
  return examples;
}

function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}

function placed(value: Json, keys: readonly Key[], column: number, indent: number): Setting {
  const last = keys.at(-1);
  const repeatsKey = last && isObject(value) && Object.hasOwn(value, last.name);
  const isItsContent =
    last?.isBlank && !repeatsKey && column >= last.indent && (Array.isArray(value) || indent > last.indent);
  const above = isItsContent ? keys : keys.filter((key) => key.indent < (repeatsKey ? last.indent : indent));
  return { path: above.map(({ name }) => name), value };
}
