import type { Command } from 'commander';
import { SET_FLAGS, type SetFlag, type ValuesInput } from '../../model/values';
import { collect, collectList } from './collect';

const SET_OPTIONS = {
  'set-json': ['setJson', 'set JSON values'],
  set: ['set', 'set values'],
  'set-string': ['setString', 'set string values'],
  'set-file': ['setFile', 'set values from files'],
  'set-literal': ['setLiteral', 'set one literal string'],
} as const satisfies Record<SetFlag, [string, string]>;

export type ValuesOptions = { values?: string[] } & { [Flag in SetFlag as (typeof SET_OPTIONS)[Flag][0]]?: string[] };

export function withValuesOptions(command: Command): Command {
  command.optionsGroup('Values, as in Helm:').option('-f, --values <file>', 'a values file; repeatable', collectList);
  for (const flag of SET_FLAGS) command.option(`--${flag} <key=value>`, SET_OPTIONS[flag][1], collect);
  return command;
}

export function valuesOf(options: ValuesOptions): ValuesInput[] {
  return [
    ...(options.values ?? []).map((path): ValuesInput => ({ kind: 'file', path })),
    ...SET_FLAGS.flatMap((flag) =>
      (options[SET_OPTIONS[flag][0]] ?? []).map((expression): ValuesInput => ({ kind: 'flag', flag, expression })),
    ),
  ];
}
