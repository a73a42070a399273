import { type Command, Option } from 'commander';
import { collect } from './collect';

/** Flags that mean nothing here and go to Helm as they came. */
function passedOn(flags: readonly string[]): { add(command: Command): void; argsOf(options: object): string[] } {
  const optionsOf = (): Option[] => flags.map((flag) => new Option(flag, 'as in Helm'));
  return {
    add: (command) =>
      optionsOf().forEach((option) => command.addOption(option.required ? option.argParser(collect) : option)),
    argsOf: (given) =>
      optionsOf().flatMap((option) => {
        const value = (given as Record<string, string[] | boolean | undefined>)[option.attributeName()];
        if (Array.isArray(value)) return value.map((each) => `${option.long}=${each}`);
        return value ? [`${option.long}`] : [];
      }),
  };
}

const PULL_FLAGS = passedOn([
  '--username <name>',
  '--password <password>',
  '--ca-file <file>',
  '--cert-file <file>',
  '--key-file <file>',
  '--keyring <file>',
  '--insecure-skip-tls-verify',
  '--pass-credentials',
  '--plain-http',
  '--devel',
  '--verify',
  '--registry-config <file>',
  '--repository-config <file>',
  '--repository-cache <folder>',
]);

const RENDER_FLAGS = passedOn([
  '--post-renderer <program>',
  '--post-renderer-args <argument>',
  '--skip-schema-validation',
  '--enable-dns',
]);

export interface ChartOptions {
  version?: string;
  repo?: string;
}

export function withChartOptions(command: Command): Command {
  command
    .optionsGroup('Charts:')
    .option('--version <version>', 'the chart version or range to pull')
    .option('--repo <url>', 'the repository to pull from');
  PULL_FLAGS.add(command);
  RENDER_FLAGS.add(command);
  return command;
}

export const pullFlagsOf = (options: ChartOptions): string[] => PULL_FLAGS.argsOf(options);
export const renderFlagsOf = (options: ChartOptions): string[] => RENDER_FLAGS.argsOf(options);
