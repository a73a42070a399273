import type { FilesInventory } from '../deprecations/files';
import { listedIn } from '../deprecations/uses';
import { hasWord } from '../deprecations/uses/scripts';
import type { Use } from '../deprecations/uses/use';
import type { DeprecationCatalog } from '../model/catalog';
import type { Entry } from '../model/registry';
import { groupOf, isCrd, versionOf } from '../model/resource';
import { uniqueBy } from '../util/collections';
import { asObject, asString } from '../util/json';
import { locate } from '../util/location';
import { scalarsOf, valueAt } from '../util/path';
import type { Remark } from './plan';

/** Places that are no objects and still name an old API version: they stop matching once the objects have moved. */
export function strayMentions(
  inventory: FilesInventory,
  rewritten: readonly Use[],
  catalog: DeprecationCatalog,
): Remark[] {
  const moved = uniqueBy(
    rewritten.map(({ entry }) => entry).filter(({ surface }) => surface === 'api'),
    (entry) => entry,
  );
  return [...references(inventory, moved), ...inUnparsed(inventory, catalog)];
}

/** A patch's target, a health check, an inline patch, an autoscaler's target. */
function references({ resources, documents }: FilesInventory, moved: readonly Entry[]): Remark[] {
  if (moved.length === 0) return [];
  const holders = [
    ...resources.filter((resource) => !isCrd(resource)).map(({ body, origin }) => ({ value: body, origin })),
    ...documents,
  ];
  return holders.flatMap(({ value: root, origin }) =>
    scalarsOf(root).flatMap(([path, value]) => {
      if (typeof value !== 'string' || path.length < 2) return [];
      const parent = asObject(valueAt(root, path.slice(0, -1)));
      const kind = asString(parent.kind);
      const entry = moved.find(({ name, kinds }) => {
        if (path.at(-1) !== 'version')
          return (
            /apiVersion/.test(`${path.at(-1)} ${value}`) &&
            hasWord(value, name) &&
            (!kind || (kinds?.includes(kind) ?? true))
          );
        return (
          value === versionOf(name) &&
          kind !== undefined &&
          kinds?.includes(kind) &&
          (parent.group ?? groupOf(name)) === groupOf(name)
        );
      });
      return entry
        ? [
            {
              location: locate(origin, path),
              text: `It refers to ${entry.name}, and the objects are now ${entry.replacement}.`,
            },
          ]
        : [];
    }),
  );
}

function inUnparsed({ unparsed }: FilesInventory, catalog: DeprecationCatalog): Remark[] {
  const names = new Set(
    listedIn(catalog).flatMap(({ entry }) => (entry.surface === 'api' && entry.rewrite ? [entry.name] : [])),
  );
  return unparsed.flatMap(({ file, text, why, limit }) => {
    const written = Array.from(text.matchAll(/apiVersion["']?: *["']?([\w./-]+)/g), ([, name = '']) => name).find(
      (name) => names.has(name),
    );
    if (!limit) return [{ text: why }];
    return written
      ? [{ location: { file }, text: `${written} is written in a template, which cannot be parsed.` }]
      : [];
  });
}
