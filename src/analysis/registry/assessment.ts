import type { Inventory } from '../../deprecations/inventory';
import { type DeprecationStatus, afterRemovalOf, statusOf, tooOldFor, versionsOf } from '../../deprecations/status';
import { listedIn, usesIn } from '../../deprecations/uses';
import type { Listed, Use } from '../../deprecations/uses/use';
import { valuesFor } from '../../deprecations/uses/values';
import { containersOf } from '../../kubernetes/pods';
import type { DeprecationCatalog, Project, VersionPin } from '../../model/catalog';
import type { Effect, NotChecked } from '../../model/finding';
import type { Resource } from '../../model/resource';
import { type Json, isObject } from '../../util/json';
import { scalarsOf, valueAt } from '../../util/path';

/** A use, held against the versions in use. */
export interface JudgedUse extends Use {
  readonly versions: readonly VersionPin[];
  readonly status: DeprecationStatus;
  readonly effect: Effect;
  /** The project is set to refuse what it would only warn about. */
  readonly strict: boolean;
}

/** An object written in an API that a version in use does not have yet. */
interface EarlyUse extends Listed {
  readonly resource: Resource;
  readonly versions: readonly VersionPin[];
  readonly tooOld: VersionPin;
}

/** What the registry rules read, whether it comes from a scan or from a comparison. */
export interface Assessment {
  readonly uses: readonly JudgedUse[];
  readonly early: readonly EarlyUse[];
  readonly today: string;
  /** In a scan of a cluster: the catalog without the user's targets, which gives the versions that run now. */
  readonly running?: DeprecationCatalog;
  readonly paths?: readonly string[];
  readonly flags?: readonly string[];
  readonly notChecked: readonly NotChecked[];
}

const EFFECT_AFTER_REMOVAL = {
  rejected: 'rejected',
  ignored: 'regression',
  fails: 'regression',
  works: 'deprecated',
} as const;

export function judgedUses(inventory: Inventory, catalog: DeprecationCatalog): JudgedUse[] {
  const projects = catalog.projects();
  const versionsByProject = new Map(projects.map((project) => [project, versionsOf(project, catalog)]));
  const uses = usesIn(inventory, catalog);
  const strictOnes = projects.filter(
    (project) => uses.some((use) => use.project === project) && runsStrictly(project, inventory),
  );
  return uses.map((use) => {
    const versions = versionsByProject.get(use.project) ?? [];
    const reached = statusOf(use.entry, versions);
    const status = reached === 'removed' && isServedAgain(use, inventory) ? 'deprecated' : reached;
    const strict =
      status === 'deprecated' && strictOnes.includes(use.project) && ['api', 'field'].includes(use.entry.surface);
    const effects = {
      upcoming: 'note',
      deprecated: 'deprecated',
      removed: EFFECT_AFTER_REMOVAL[afterRemovalOf(use.entry)],
    } as const;
    return { ...use, versions, status, strict, effect: strict ? 'rejected' : effects[status] };
  });
}

export function earlyUses(resources: readonly Resource[], catalog: DeprecationCatalog): EarlyUse[] {
  return listedIn(catalog).flatMap(({ project, entry }) => {
    const tooOld = entry.surface === 'api' && tooOldFor(entry, versionsOf(project, catalog));
    if (!tooOld) return [];
    const kinds = entry.replacementKind ? [entry.replacementKind] : entry.kinds;
    return resources
      .filter(
        ({ apiVersion, kind, live }) => !live && apiVersion === entry.replacement && (kinds?.includes(kind) ?? true),
      )
      .map((resource) => ({ project, entry, resource, tooOld, versions: versionsOf(project, catalog) }));
  });
}

function isTrue(value: Json | undefined): boolean {
  return value === true || value === 'true';
}

function isServedAgain({ project, entry: { servedAgainBy } }: Use, inventory: Inventory): boolean {
  return (
    servedAgainBy !== undefined &&
    valuesFor(project, inventory).some(({ values }) => isTrue(valueAt(values, servedAgainBy)))
  );
}

/** Whether a container, or the values of the project's chart, set its strict variable: as a key, or in an `env` list. */
function runsStrictly(project: Project, inventory: Inventory): boolean {
  const variable = project.policy?.strictVariable;
  if (!variable) return false;
  const setsIt = (root: Json | undefined): boolean =>
    scalarsOf(root).some(([path, value]) => {
      const parent = value === variable && valueAt(root, path.slice(0, -1));
      return isObject(parent) ? isTrue(parent.value) : path.at(-1) === variable && isTrue(value);
    });
  const environments = inventory.resources.flatMap(containersOf).map(({ value }) => value.env);
  return [...environments, ...valuesFor(project, inventory).map(({ values }) => values)].some(setsIt);
}
