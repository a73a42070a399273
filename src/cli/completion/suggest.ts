import type { Command, Option } from 'commander';
import { FORMATS } from '../../report';
import { allRules } from '../../rules';
import { isDefined } from '../../util/collections';

/** What may stand in place of the last word. None means a file name, which the shell completes. */
export function suggest(program: Command, words: readonly string[]): string[] {
  const typed = words.at(-1) ?? '';
  return candidates(program, words.slice(0, -1), typed).filter((candidate) => candidate.startsWith(typed));
}

export function visibleCommands(command: Command): Command[] {
  return command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => command.commands.includes(each));
}

export function visibleOptions(command: Command): Option[] {
  return command.createHelp().visibleOptions(command);
}

function candidates(program: Command, before: readonly string[], typed: string): readonly string[] {
  const [named, rest] = descend(program, before);
  const isDefault = named === program && (rest.length > 0 || typed.startsWith('-'));
  const command = isDefault ? descend(program, ['upgrade'])[0] : named;
  const options = visibleOptions(command);
  const valuesOf = (flag: string | undefined): readonly string[] | undefined => {
    const option = options.find(({ short, long }) => flag !== undefined && (flag === short || flag === long));
    if (!option?.required) return undefined;
    return option.long === '--output' ? Object.keys(FORMATS) : (option.argChoices ?? []);
  };

  const joined = /^(--[\w-]+)=/.exec(typed)?.[1];
  if (joined) return (valuesOf(joined) ?? []).map((value) => `${joined}=${value}`);
  if (typed.startsWith('-')) return options.flatMap(({ short, long }) => [short, long]).filter(isDefined);
  return valuesOf(rest.at(-1)) ?? (rest.length === 0 ? firstOperands(command) : []);
}

/** The command that the leading words name, and the words after them. */
function descend(command: Command, words: readonly string[]): [Command, readonly string[]] {
  const next = command.commands.find((candidate) => candidate.name() === words[0]);
  return next ? descend(next, words.slice(1)) : [command, words];
}

function firstOperands(command: Command): string[] {
  const [argument] = command.registeredArguments;
  const values = argument?.name() === 'rule' ? allRules.map(({ id }) => id) : (argument?.argChoices ?? []);
  return [...visibleCommands(command).map((each) => each.name()), ...values];
}
