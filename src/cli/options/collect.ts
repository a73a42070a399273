import { InvalidArgumentError } from 'commander';

/** For a flag that repeats. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a flag that repeats or takes a comma-separated list, as Helm's `-f` does. */
export function collectList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').filter(Boolean)];
}

/** For a repeating `NAME=VALUE`. */
export function collectPairs(value: string, earlier: [string, string][] = []): [string, string][] {
  const at = value.indexOf('=');
  if (at < 1 || at === value.length - 1) throw new InvalidArgumentError('It must have the form NAME=VALUE.');
  return [...earlier, [value.slice(0, at), value.slice(at + 1)]];
}
