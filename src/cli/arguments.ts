import { distance } from 'fastest-levenshtein';
import type { Command } from 'commander';

/** Names the default command when none is given, and respells Go's flags so that a line pasted from Helm works. */
export function normalizeArguments(args: readonly string[], program: Command): string[] {
  const [first] = args;
  if (first === undefined || ['help', '-h', '--help'].includes(first)) return [...args];
  if (first === '--version' && args.length === 1) return ['version'];

  const named = program.commands.find((command) => command.name() === first);
  const command = named ?? program.commands.find((candidate) => candidate.name() === 'upgrade');
  const switches = new Set(
    command?.options.filter((option) => !option.required && !option.optional).map((option) => option.long),
  );
  const respelt = args.flatMap((argument) => {
    const [, flag = '', value = ''] = /^(--[\w-]+|-\w)=(.*)$/s.exec(argument) ?? [];
    // Go lets a switch have a value: `--install=true`, `--wait=watcher`, `--reuse-values=false`. `hookOnly` is no wait.
    if (switches.has(flag)) return /^(?:false|f|0|hookOnly)$/i.test(value) ? [] : [flag];
    return flag.length === 2 ? [flag, value] : [argument];
  });
  return named ? respelt : ['upgrade', ...respelt];
}

/** The command that a first word is a slip away from. Any word may be a release's name, so this only explains a failure. */
export function mistypedCommand([first = '']: readonly string[], program: Command): string | undefined {
  const names = program.commands.map((command) => command.name());
  const lettersOf = (word: string): string => [...word].sort().join('');
  const isSlip = (name: string): boolean =>
    lettersOf(name) === lettersOf(first) || distance(name, first) <= (name.length > 6 ? 2 : 1);
  return names.includes(first) ? undefined : names.find(isSlip);
}
