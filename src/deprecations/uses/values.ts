import { unreadFieldsOf } from '../../declarations/unread-fields';
import type { Project } from '../../model/catalog';
import type { NotChecked } from '../../model/finding';
import { unique, uniqueBy } from '../../util/collections';
import { locate } from '../../util/location';
import { type FieldPath, formatPath } from '../../util/path';
import { signOfInstall } from '../charts';
import { installsOf } from '../installs';
import type { Inventory, WrittenValues } from '../inventory';
import { matchesOf, setsAny } from '../patterns';
import type { Listed, Spot, Use } from './use';

/** All the values that are given to a project's charts. A file that several releases share comes once. */
export function valuesFor(project: Project, inventory: Inventory): WrittenValues[] {
  const installs = installsOf(inventory).filter((install) => signOfInstall(project, install));
  return uniqueBy(
    installs.flatMap(({ values }) => values),
    ({ values }) => values,
  );
}

export function useInValues(listed: Listed, written: WrittenValues, key: FieldPath, part?: Spot['part']): Use {
  const { origin, prefix = [], resource, seenIn } = written;
  const path = [...prefix, ...key];
  return {
    ...listed,
    resource,
    seenIn,
    path: formatPath(resource ? key : path),
    locate: () => (origin?.file ? locate(origin, path) : undefined),
    spot: origin && part && { origin, path, part },
  };
}

export function* valuesKeyUses(inventory: Inventory, listed: readonly Listed[]): Generator<Use> {
  for (const item of listed) {
    for (const written of valuesFor(item.project, inventory)) {
      if (setsAny(written.values, item.entry.unlessSet)) continue;
      for (const { path } of matchesOf(written.values, item.entry.name)) yield useInValues(item, written, path, 'key');
    }
  }
}

/** Values files that set a listed key, where nothing says which chart they are for. Many charts share a key's name. */
export function untiedValues(inventory: Inventory, projects: readonly Project[]): NotChecked[] {
  const installs = installsOf(inventory);
  const tied = installs.filter(
    (install) => !install.isGuess || projects.some((project) => signOfInstall(project, install)),
  );
  const tiedFiles = new Set(tied.flatMap(({ values }) => values.map(({ origin }) => origin?.file)));
  const untied = installs.flatMap(({ values }) => values).filter(({ origin }) => !tiedFiles.has(origin?.file));
  return uniqueBy(untied, ({ values }) => values).flatMap(({ values, origin }) =>
    projects.flatMap(({ name: project, recognise, entries }) => {
      const keys = entries.flatMap(({ surface, name }) =>
        surface === 'values-key' && setsAny(values, [name]) ? [name] : [],
      );
      const chart = recognise.charts?.[0]?.name ?? project;
      const why = `nothing says which chart it is for; if it is ${chart}, scan it with --values-of ${chart}`;
      return keys.length > 0
        ? [{ what: `${unique(keys).join(', ')} in ${origin?.file}`, why, limit: 'not-given' }]
        : [];
    }),
  );
}

/** What a scan could not read of the releases. Values that are merely out of sight matter only if keys of their chart are listed. */
export function unreadInReleases(inventory: Inventory, projects: readonly Project[]): NotChecked[] {
  const withKeys = projects.filter(({ entries }) => entries.some(({ surface }) => surface === 'values-key'));
  const values = installsOf(inventory).flatMap((install) =>
    install.values
      .flatMap(({ unread }) => unread ?? [])
      .filter(({ limit }) => !limit || withKeys.some((project) => signOfInstall(project, install))),
  );
  return uniqueBy([...unreadFieldsOf(inventory.resources), ...values], ({ what, why }) => what + why);
}
