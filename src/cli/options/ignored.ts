import { type Command, Option } from 'commander';

/** Those that `helm upgrade` and `helm rollback` share. */
const COMMON = [
  '--burst-limit <n>',
  '--cleanup-on-fail',
  '--color <when>',
  '--colour <when>',
  '--content-cache <folder>',
  '--history-max <n>',
  '--qps <n>',
  '--timeout <duration>',
  '--wait-for-jobs',
];

/** Helm's flags that change nothing about what will break. They are accepted, so that a pasted line works. */
export function withIgnoredFlags(command: Command, own: readonly string[]): Command {
  for (const flags of [...COMMON, ...own]) command.addOption(new Option(flags).hideHelp());
  return command;
}
