import type { ResourceRef } from './resource';
import { groupKindOf } from './resource';

/** `a, b and c`; past `limit` items, `a, b and 3 more`. */
export function listOf(items: readonly string[], limit = Infinity): string {
  const shown = items.length > limit ? [...items.slice(0, limit), `${items.length - limit} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** `1 error`, `2 errors`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** A command to paste. Each word is quoted where a shell would read more into it. */
export function shellCommand(...words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** `kubectl -n team delete deployment.apps/shop --cascade=orphan`. The kind leads, so no name can pass for a flag. */
export function kubectl(verb: string, ref: ResourceRef, ...rest: readonly string[]): string {
  const scope = ref.namespace ? ['-n', ref.namespace] : [];
  return shellCommand('kubectl', ...scope, verb, `${groupKindOf(ref).toLowerCase()}/${ref.name}`, ...rest);
}

/** Marks a finding that does not wait for the upgrade. */
export function brokenAlready(versionInUse: string): string {
  return `This is broken already, on ${versionInUse}`;
}
