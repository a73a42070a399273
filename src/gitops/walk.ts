import { type Resource, groupKindOf, keyOf } from '../model/resource';
import { mapParallel } from '../sources/parallel';
import { sameJson } from '../util/json';
import { once } from '../util/once';
import { applicationSetUnit } from './argocd/application-set';
import { destinationName } from './argocd/clusters';
import { applicationUnits } from './argocd/deployables';
import { rivalEntries } from './clusters';
import { type Declared, type Unit, isEntryObject, lineageOf } from './deployable';
import { reasonFor } from './deployable-content';
import { helmReleaseUnit, kustomizationUnit, referencesOf, syncOf } from './flux/deployables';
import { APPLICATION, APPLICATION_SET, FLUX_INSTANCE, FLUX_KUSTOMIZATION, HELM_RELEASE, declaresUnit } from './kinds';
import { Directory } from './object-index';
import { renderUnit } from './render';
import type { Repo } from './repo';
import type { ManifestFile } from './survey';

/** A chart can render an Application of itself under a new name, without end. */
const MAX_DEPTH = 20;

/** Follows units to the units that their objects declare, as the controllers would. */
export class Walk {
  readonly units: Unit[] = [];
  /** The names of the files that some unit reads. */
  readonly reached = new Set<string>();
  /** The names of the entry points that turned out not to share a cluster. */
  readonly rivals = new Set<string>();
  readonly #directory: Directory;
  readonly #seen = new Map<string, Declared[]>();
  #waiting: Declared[] = [];

  constructor(
    private readonly repo: Repo,
    files: readonly ManifestFile[],
  ) {
    this.#directory = new Directory(files, this.reached);
  }

  /** Adds the units, and everything that they lead to. */
  async follow(units: readonly Unit[]): Promise<void> {
    await this.#add(units);
    while (this.#waiting.length > 0) {
      await this.#add((await mapParallel(this.#takeReady(), (declared) => this.#unitsOf(declared))).flat());
    }
  }

  async #add(units: readonly Unit[]): Promise<void> {
    for (const [unit, objects] of await mapParallel(units, (each) => this.#withObjects(each))) {
      this.units.push(unit);
      for (const file of unit.payload.files ?? []) this.reached.add(file);
      for (const object of objects) {
        this.#directory.add(unit.cluster, object);
        for (const declaration of groupKindOf(object) === FLUX_INSTANCE ? syncOf(object) : [object])
          this.#declare(declaration, unit);
      }
    }
  }

  #declare(declaration: Resource, parent: Unit): void {
    if (!declaresUnit(declaration)) return;
    const declared = { declaration, parent, cluster: parent.cluster, unreached: parent.unreached };
    const namesakes = once(this.#seen, `${parent.cluster} ${keyOf(declaration)}`, () => []);
    for (const name of namesakes.flatMap((earlier) => rivalEntries(earlier, declared))) this.rivals.add(name);
    if (namesakes.some((earlier) => repeats(declared, earlier))) return;
    namesakes.push(declared);
    this.#waiting.push(declared);
  }

  /** What lacks the fewest of the objects that it refers to goes first, since it may bring those that others lack. */
  #takeReady(): Declared[] {
    const lacking = this.#waiting.map(({ cluster, declaration }) => {
      const kind = groupKindOf(declaration);
      if (kind === HELM_RELEASE) return Infinity;
      if (kind === APPLICATION_SET) return 0.5;
      return kind === FLUX_KUSTOMIZATION
        ? referencesOf(declaration).filter((wanted) => !this.#directory.applied(cluster, wanted)).length
        : 0;
    });
    const fewest = lacking.reduce((a, b) => Math.min(a, b));
    const ready = this.#waiting.filter((_, index) => lacking[index] === fewest);
    this.#waiting = this.#waiting.filter((_, index) => lacking[index] !== fewest);
    return ready;
  }

  async #unitsOf(declared: Declared): Promise<Unit[]> {
    const { repo } = this;
    const { cluster, declaration } = declared;
    const kind = groupKindOf(declaration);
    if (kind === APPLICATION_SET) return [await applicationSetUnit(declared, repo, this.#directory.argoClusters())];
    if (kind === APPLICATION) {
      return applicationUnits(
        { ...declared, cluster: destinationName(declaration, this.#directory.argoClusters(), cluster) },
        repo,
      );
    }
    const unitOf = kind === HELM_RELEASE ? helmReleaseUnit : kustomizationUnit;
    return [await unitOf(declared, { repo, lookup: (reference) => this.#directory.find(cluster, reference) })];
  }

  /** An app of apps may be a chart, which then has to be rendered now. */
  async #withObjects(unit: Unit): Promise<[Unit, readonly Resource[]]> {
    const { payload } = unit;
    if (!payload.declaresUnits) return [unit, payload.objects ?? []];
    const rendered =
      lineageOf(unit).length > MAX_DEPTH
        ? `Applications nest deeper than the limit of ${MAX_DEPTH} levels`
        : await renderUnit(unit).catch(reasonFor);
    if (typeof rendered !== 'string') return [unit, rendered];
    const gap = { what: 'the releases that its chart declares', why: rendered, blocking: true };
    return [{ ...unit, payload: { ...payload, missing: [...(payload.missing ?? []), gap] } }, payload.objects ?? []];
  }
}

/** The same declaration, met again. Any other of that name is followed too, so that no change to it goes unseen. */
function repeats(later: Declared, earlier: Declared): boolean {
  const isSameFile = later.declaration.origin?.file === earlier.declaration.origin?.file;
  const isSameSpec = sameJson(later.declaration.body.spec, earlier.declaration.body.spec);
  const appliesItself = lineageOf(later.parent).some(({ declaration }) => declaration === earlier.declaration);
  if (appliesItself) return isSameFile || isSameSpec;
  return isSameFile && (isSameSpec || (isEntryObject(earlier) && !isEntryObject(later)));
}
