import { containersOf } from '../../kubernetes/pods';
import { asString } from '../../util/json';
import { scalarsOf } from '../../util/path';
import type { Inventory } from '../inventory';
import { ownerOfImage } from '../pins';
import { type Listed, type Use, useInResource } from './use';
import { useInValues, valuesFor } from './values';

/** Go's flag package takes one dash or two. The text may be a whole command line, as after `sh -c`. */
function passes(text: unknown, flag: string): boolean {
  const bare = flag.replace(/^-+/, '');
  return typeof text === 'string' && text.split(/\s+/).some((word) => /^--?([^=]+)/.exec(word)?.[1] === bare);
}

export function* flagUses(inventory: Inventory, listed: readonly Listed[]): Generator<Use> {
  for (const item of listed) {
    const { project, entry } = item;
    for (const resource of inventory.resources) {
      for (const container of containersOf(resource)) {
        if (!ownerOfImage(project, asString(container.value.image) ?? '')) continue;
        const { command, args } = container.value;
        for (const [path, word] of scalarsOf({ command, args }, container.path)) {
          if (passes(word, entry.name)) yield { ...useInResource(item, resource, path), path: entry.name };
        }
      }
    }
    for (const written of valuesFor(project, inventory)) {
      for (const [path, word] of scalarsOf(written.values)) {
        const inArguments = /(?:args|arguments|flags)$/i.test(String(path.at(-2)));
        if (inArguments && passes(word, entry.name)) yield { ...useInValues(item, written, path), path: entry.name };
      }
    }
  }
}
