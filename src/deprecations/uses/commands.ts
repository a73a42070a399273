import { asArray } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Inventory } from '../inventory';
import { coversMetadata } from './fields';
import { hasWord, kubectlTypesIn, scriptsOf, useInLine } from './scripts';
import { type Listed, type Use, mayHold, useInResource } from './use';

/** A shorter search string is too likely to be in a warning by chance. */
const SHORTEST_FRAGMENT = 16;

function lineUses(
  inventory: Inventory,
  listed: readonly Listed[],
  test: (line: string, name: string) => boolean,
): Use[] {
  const lines = scriptsOf(inventory).flat();
  return listed.flatMap((item) =>
    lines.filter(({ text }) => test(text, item.entry.name)).map((line) => useInLine(item, line)),
  );
}

/** Scripts that hold a webhook warning's text, or search for a part of it. */
export function warningUses(inventory: Inventory, listed: readonly Listed[]): Use[] {
  return lineUses(inventory, listed, (line, warning) => {
    const quoted = /grep\b|=~|\*["']/.test(line) ? (line.match(/"[^"]*"|'[^']*'/g) ?? []) : [];
    const fragments = quoted.map((text) =>
      text
        .slice(1, -1)
        .replaceAll('\\', '')
        .replace(/^Warning: /, ''),
    );
    return (
      line.includes(warning) || fragments.some((part) => part.length >= SHORTEST_FRAGMENT && warning.includes(part))
    );
  });
}

export function shortNameUses(inventory: Inventory, listed: readonly Listed[]): Use[] {
  return lineUses(inventory, listed, (line, name) => line.includes(name) && kubectlTypesIn(line).includes(name));
}

/** On a live object the controller put the finalizer, and will rename it itself. */
export function finalizerUses(inventory: Inventory, listed: readonly Listed[]): Use[] {
  const written = listed.flatMap((item) =>
    inventory.resources
      .filter((resource) => !resource.live && coversMetadata(item, resource) && mayHold(resource, item.entry.name))
      .flatMap((resource) => {
        const index = asArray(valueAt(resource.body, 'metadata.finalizers')).indexOf(item.entry.name);
        return index < 0 ? [] : [useInResource(item, resource, ['metadata', 'finalizers', index])];
      }),
  );
  return [...written, ...lineUses(inventory, listed, hasWord)];
}
