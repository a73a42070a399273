import { KUBERNETES } from '../../deprecations/catalog';
import { withCarried } from '../../deprecations/charts';
import { installsOfChart } from '../../deprecations/installs';
import type { Inventory } from '../../deprecations/inventory';
import { pinsOf } from '../../deprecations/pins';
import { targetNamesOf } from '../../deprecations/project';
import { afterRemovalOf, statusOf, versionsOf } from '../../deprecations/status';
import { usesIn } from '../../deprecations/uses';
import type { Use } from '../../deprecations/uses/use';
import { apisDefinedBy } from '../../kubernetes/served-apis';
import type { DeprecationCatalog, Project } from '../../model/catalog';
import { type Resource, groupKindOf, indexByKey, keyOf } from '../../model/resource';
import { type Release, type Upgrade, objectsOf } from '../../model/upgrade';
import { lazy, memoize } from '../../util/memoize';
import { crdsLeftBehind, retiredCrds } from '../retired-crds';
import { type Assessment, type JudgedUse, earlyUses, judgedUses } from './assessment';

/**
 * A comparison asks what this upgrade breaks. So a use is an error only where the upgrade brings it about or the user
 * asked about that version, and what a chart renders, which the user cannot edit, counts only with a removal ahead.
 */
export const assessUpgrade = memoize((upgrade: Upgrade): Assessment => {
  const { chart } = upgrade.new;
  const carried = withCarried(upgrade.catalog, chart ? [chart] : []);
  const release = inventoryOf(upgrade.new);
  const catalog = withReleaseVersions(carried.catalog, release, upgrade);
  const scope = new Scope(
    upgrade,
    catalog,
    pinsOf(release, catalog).map(({ name }) => name),
    lazy(() => withReleaseVersions(carried.catalog, inventoryOf(upgrade.old), upgrade)),
  );

  const inventory = { ...release, resources: [...release.resources, ...upgrade.objects] };
  const written = [...(chart ? [] : release.resources), ...upgrade.objects];
  return {
    uses: judgedUses(inventory, catalog).flatMap((use) => scope.weighed(use) ?? []),
    early: earlyUses(written, catalog).filter((use) => scope.reportsEarly(use.resource, use.project)),
    today: catalog.today,
    notChecked: carried.notChecked,
  };
});

function inventoryOf(release: Release): Inventory {
  const resources = objectsOf(release);
  // A subchart that is switched off renders nothing, and says nothing about what runs.
  const isOn = (subchart: string): boolean =>
    resources.some(({ origin }) => origin?.file.includes(`charts/${subchart}/`));
  return { resources, installs: release.chart ? installsOfChart(release.chart, release.values.layers, isOn) : [] };
}

/** What the release installs replaces what the repo or the cluster says of the same component. */
function withReleaseVersions(
  catalog: DeprecationCatalog,
  release: Inventory,
  { cluster, objects }: Upgrade,
): DeprecationCatalog {
  const kubernetes = { name: KUBERNETES, version: cluster.kubeVersion };
  const fromChart = pinsOf({ resources: [], installs: release.installs }, catalog);
  const sources = [
    [kubernetes],
    fromChart,
    pinsOf(release, catalog),
    catalog.pins,
    pinsOf({ resources: objects }, catalog),
  ];
  const pins = sources.reduce((kept, source) => [
    ...kept,
    ...source.filter(({ name }) => !kept.some((pin) => pin.name === name)),
  ]);
  return { ...catalog, pins };
}

class Scope {
  readonly #inRelease: ReadonlySet<Resource>;
  readonly #definedKinds = lazy(() => {
    const { upgrade } = this;
    // No other rule speaks of a CRD that is left behind while the release seems to go on using it.
    const unjudged = indexByKey(crdsLeftBehind(upgrade).filter((crd) => !retiredCrds(upgrade).includes(crd)));
    const crds = [upgrade.old, upgrade.new].flatMap(objectsOf).filter((one) => !unjudged.has(keyOf(one)));
    return new Set(apisDefinedBy(crds).map(groupKindOf));
  });
  readonly #oldUses = lazy(() => new Set(usesIn(inventoryOf(this.upgrade.old), this.catalog).map(identityOf)));

  constructor(
    private readonly upgrade: Upgrade,
    private readonly catalog: DeprecationCatalog,
    private readonly installed: readonly string[],
    private readonly catalogBefore: () => DeprecationCatalog,
  ) {
    this.#inRelease = new Set(objectsOf(upgrade.new));
  }

  /** The use with the effect that it has in this comparison; undefined when it has none. */
  weighed(use: JudgedUse): JudgedUse | undefined {
    const { resource, project, entry, status, effect, strict } = use;
    const isAsked = this.#isAsked(project);
    if (status === 'upcoming' || (resource?.live && !isAsked)) return undefined;
    if (resource && entry.surface === 'api' && status === 'removed' && this.#isJudgedElsewhere(resource, project))
      return undefined;
    if (this.#isNeighbour(resource) && !this.#bringsAbout(use)) return undefined;
    if (strict) return use;

    const inRelease = resource !== undefined && this.#inRelease.has(resource);
    if (inRelease && this.upgrade.new.chart) return this.#inChartOutput(use);
    if (effect === 'deprecated') return use;
    if (!isAsked && !(inRelease && this.#isNew(use))) return { ...use, effect: 'deprecated' };
    // The upgrade itself goes through; it is the user's next apply that fails.
    return resource && !inRelease && effect === 'rejected' ? { ...use, effect: 'regression' } : use;
  }

  reportsEarly(resource: Resource, project: Project): boolean {
    if (this.#isJudgedElsewhere(resource, project)) return false;
    if (this.#isNeighbour(resource)) return this.#movesVersionOf(project);
    const isUnmoved = (old: Resource): boolean =>
      old.apiVersion === resource.apiVersion && keyOf(old) === keyOf(resource);
    return this.#isAsked(project) || (this.#inRelease.has(resource) && !objectsOf(this.upgrade.old).some(isUnmoved));
  }

  #isNeighbour(resource: Resource | undefined): boolean {
    const { objectsAreNeighbours } = this.upgrade.circumstances;
    return objectsAreNeighbours === true && resource !== undefined && !this.#inRelease.has(resource);
  }

  /** Whether this upgrade is what makes a surface deprecated, removed or refused. `--target` hides the version before. */
  #bringsAbout({ project, entry, status, strict }: JudgedUse): boolean {
    if (!this.#installs(project)) return false;
    if (strict || this.#isTargeted(project)) return true;
    return statusOf(entry, versionsOf(project, this.catalogBefore())) !== status;
  }

  #movesVersionOf(project: Project): boolean {
    const [before, after] = [this.catalogBefore(), this.catalog].map((each) => versionsOf(project, each)[0]?.version);
    return this.#installs(project) && (before !== after || this.#isTargeted(project));
  }

  #inChartOutput(use: JudgedUse): JudgedUse | undefined {
    const { project, entry, status } = use;
    // A chart's flags, roles and alerts for its own operator are its maintainers' business.
    const isOwn = this.#installs(project) && entry.surface !== 'api' && entry.surface !== 'field';
    if (status === 'removed' && !isOwn && this.#isTargeted(project)) return use;
    if (status === 'removed' && afterRemovalOf(entry) === 'fails' && !isOwn)
      return this.#isNew(use) ? use : { ...use, effect: 'deprecated' };
    const removalAhead = status === 'deprecated' ? (entry.removedIn ?? entry.earliestRemoval) : entry.surface === 'api';
    if (removalAhead && !isOwn) return { ...use, effect: 'deprecated' };
    return this.#isNew(use) ? { ...use, effect: 'note' } : undefined;
  }

  /** Other rules hold an object against the CRD or the discovery that is at hand, which beats a list. */
  #isJudgedElsewhere(resource: Resource, project: Project): boolean {
    const { live, apis } = this.upgrade.cluster;
    if (this.#definedKinds().has(groupKindOf(resource))) return true;
    if (!this.#inRelease.has(resource)) return false;
    const isListed = apis.some(({ apiVersion, kind }) => apiVersion === resource.apiVersion && kind === resource.kind);
    return !isListed || project.name === KUBERNETES || (live !== undefined && !this.#isTargeted(project));
  }

  #isAsked(project: Project): boolean {
    return this.#installs(project) || this.#isTargeted(project);
  }

  #installs(project: Project): boolean {
    return targetNamesOf(project).some((name) => this.installed.includes(name));
  }

  /** The cluster's version is given to say where the release goes, and the upgrade does not change it. */
  #isTargeted(project: Project): boolean {
    return project.name !== KUBERNETES && targetNamesOf(project).some((name) => this.catalog.versions.has(name));
  }

  #isNew(use: Use): boolean {
    return !this.#oldUses().has(identityOf(use));
  }
}

function identityOf({ entry, resource }: Use): string {
  return `${entry.surface} ${entry.name} ${resource ? keyOf(resource) : ''}`;
}
