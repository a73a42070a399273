import { isPathPattern } from '../deprecations/patterns';
import { deprecationOf } from '../kubernetes/crd/schema';
import { type Entry, REGISTRY_VERSION, type RegistryFile } from '../model/registry';
import { groupBy, isDefined, unique } from '../util/collections';
import { formatLocation } from '../util/location';
import { isAbout, isMarked, rowOf, surfacesNamedBy } from './announcements';
import { codeSpansIn, dateIn, subjectOf, versionIn } from './mentions';
import { dateOfVersion } from './numbering';
import type { ProjectContents, Surface, TableRow } from './release';
import { enclosing } from './review';
import { surfacesOf } from './surfaces';

interface Imported {
  readonly registry: RegistryFile;
  /** The rows that gave no entry, each with the reason. */
  readonly skipped: readonly string[];
}

type Named = Pick<Surface, 'type' | 'name' | 'owner' | 'apiVersion'>;

/** A registry file from a project's deprecation tables and from the markers in its schemas. */
export function importRegistry(project: string, contents: ProjectContents): Imported {
  const ofRows = contents.rows.map((row) => ({
    row,
    entries: entriesOf(namedBy(row, contents), factsOfRow(row, contents)),
  }));
  const marked = [...surfacesOf(contents).values()].filter(
    (surface) =>
      (surface.type === 'field' || surface.type === 'api') &&
      isMarked(surface) &&
      !rowOf(contents, surface) &&
      !enclosing(contents, surface).some(isMarked),
  );
  const ofMarkers = [...groupBy(marked, ({ name, description }) => `${name}\n${description}`).values()].flatMap(
    (same) => entriesOf(same, factsOfMarker(same[0], contents)),
  );
  const groups = unique(contents.apis.map(({ definition }) => definition.group).filter(Boolean));
  const charts = contents.charts.map(({ name }) => ({ name }));
  return {
    registry: {
      registryVersion: REGISTRY_VERSION,
      project,
      recognise: { groups: nonEmpty(groups), charts: nonEmpty(charts) },
      deprecations: [...ofRows.flatMap(({ entries }) => entries), ...ofMarkers],
    },
    skipped: ofRows.flatMap(({ row, entries }) =>
      entries.length > 0
        ? []
        : [
            `${formatLocation(row.location)}: could not tell what ${row.surface} is; put its name in backticks, and its type in the Type column`,
          ],
    ),
  };
}

function nonEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** What has been removed is in no file any more, so the row's own words have to do. */
function namedBy({ surface: cell, type }: TableRow, contents: ProjectContents): Named[] {
  const found = surfacesNamedBy(contents, cell, type);
  if (found.length > 0 || !type) return found;
  const names = codeSpansIn(subjectOf(cell));
  if (type === 'rbac-verb' || type === 'metric-label') {
    const [name, owner] = codeSpansIn(cell);
    return name && owner ? [{ type, name, owner }] : [];
  }
  if (type !== 'field' && type !== 'values-key') return names.map((name) => ({ type, name }));
  const kinds = contents.apis.map(({ definition }) => definition.kind);
  const owner = type === 'field' ? kinds.find((kind) => cell.split(/\W+/).includes(kind)) : undefined;
  const paths = names.filter((name) => name !== owner).map((name) => name.replace(/^(?:[A-Z]\w*|\.Values)\./, ''));
  return paths.filter(isPathPattern).map((name) => ({ type, name, owner }));
}

function entriesOf(surfaces: readonly Named[], facts: Partial<Entry>): Entry[] {
  return [...groupBy(surfaces, ({ type, name }) => `${type} ${name}`).values()].map((same) => {
    const [{ type, name }] = same;
    const owners = nonEmpty(unique(same.map(({ owner }) => owner).filter(isDefined)));
    const scopes: Partial<Record<Entry['surface'], Partial<Entry>>> = {
      api: { kinds: owners },
      field: { kinds: owners },
      'metric-label': { metrics: owners },
      'rbac-verb': { resources: owners?.map((owner) => owner.replace(/\.[^/]*/, '')) },
    };
    return { surface: type, name, ...scopes[type], ...facts };
  });
}

function factsOfRow(row: TableRow, contents: ProjectContents): Partial<Entry> {
  const { deprecatedIn, removedIn, earliestRemoval, replacement, location } = row;
  return {
    deprecatedIn,
    deprecatedOn: deprecatedIn && dateOfVersion(contents, deprecatedIn),
    earliestRemoval: earliestRemoval.version || earliestRemoval.date ? earliestRemoval : undefined,
    removedIn,
    removedOn: removedIn && dateOfVersion(contents, removedIn),
    replacement,
    source: location.file,
  };
}

function factsOfMarker(surface: Surface, contents: ProjectContents): Partial<Entry> {
  const notice = deprecationOf({ description: surface.description }) ?? '';
  const removal = /remov.*/i.exec(notice)?.[0] ?? '';
  const earliestRemoval = { version: versionIn(removal), date: dateIn(removal) };
  const section = contents.changelog.findLast(({ deprecated }) => deprecated.some((entry) => isAbout(entry, surface)));
  return {
    deprecatedIn: section?.version,
    deprecatedOn: section?.date,
    earliestRemoval: earliestRemoval.version || earliestRemoval.date ? earliestRemoval : undefined,
    advice: notice.replace(/^deprecated[:.]\s*/i, '') || undefined,
    source: surface.locate()?.file,
  };
}
