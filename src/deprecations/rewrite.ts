import { listOf } from '../model/words';
import type { FieldPath } from '../util/path';
import { type FileOrigin, isFileOrigin } from './files';
import { matchesOf, routeBetween, setsAny } from './patterns';
import type { Spot, Use } from './uses/use';

/** The text to write at a spot, or why a person has to do it. */
export type Rewrite =
  | { readonly spot: Spot & { origin: FileOrigin }; readonly to: string; readonly newParent?: FieldPath }
  | { readonly obstacle: string };

export function rewriteOf({ entry, resource, spot, obstacle }: Use): Rewrite {
  const { name, surface, replacement, rewrite } = entry;
  if (!replacement) return { obstacle: 'nothing simply replaces it' };
  if (!rewrite) return { obstacle: `${replacement} is more than a new name` };
  if (obstacle) return { obstacle };
  if (!spot || !isFileOrigin(spot.origin)) return { obstacle: 'it is written inside a text, not as YAML of its own' };

  const { unlessSet = [], onlyIfSet } = rewrite === true ? {} : rewrite;
  const inTheWay = unlessSet.filter((pattern) => matchesOf(resource?.body, pattern).length > 0);
  if (inTheWay.length > 0) return { obstacle: `it sets ${listOf(inTheWay)}, which needs attention first` };
  if (onlyIfSet && !setsAny(resource?.body, onlyIfSet))
    return { obstacle: `it must set ${onlyIfSet.join(' or ')} first` };

  const isPath = spot.part === 'key' && (surface === 'field' || surface === 'values-key');
  const route = isPath ? routeBetween(name, replacement) : undefined;
  const inFile = { ...spot, origin: spot.origin };
  if (!route) return { spot: inFile, to: replacement };
  const { up, down } = route;
  const newParent = up > 1 || down.length > 1 ? [...spot.path.slice(0, -up), ...down.slice(0, -1)] : undefined;
  return { spot: inFile, to: down.at(-1) ?? replacement, newParent };
}
