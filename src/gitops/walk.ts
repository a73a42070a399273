import {
  APPLICATION,
  APPLICATION_SET,
  FLUX_INSTANCE,
  FLUX_KUSTOMIZATION,
  HELM_RELEASE,
  declaresDeployable,
} from '../declarations/kinds';
import { gapFrom } from '../model/finding';
import { type Resource, groupKindOf, keyOf } from '../model/resource';
import { mapParallel } from '../sources/parallel';
import { CheckError, badInputOnly } from '../util/errors';
import { sameJson } from '../util/json';
import { once } from '../util/memoize';
import { applicationSetDeployable } from './argocd/application-set';
import { destinationName } from './argocd/clusters';
import { applicationDeployables } from './argocd/deployables';
import { rivalEntries } from './clusters';
import { Controllers } from './controllers';
import { type Declared, type Deployable, isEntryObject, lineageOf } from './deployable';
import { helmReleaseDeployable, kustomizationDeployable, referencesOf, syncOf } from './flux/deployables';
import { ObjectIndex } from './object-index';
import { renderDeployable } from './render';
import type { Repo } from './repo';
import type { Survey } from './survey';

/** A chart can render an Application of itself under a new name, without end. */
const MAX_DEPTH = 20;

/** Follows deployables to the deployables that their objects declare, as the controllers would. */
export class Walk {
  readonly deployables: Deployable[] = [];
  /** The names of the files that some deployable reads. */
  readonly reached = new Set<string>();
  /** The names of the entry points that turned out not to share a cluster. */
  readonly rivals = new Set<string>();
  readonly #index: ObjectIndex;
  readonly #controllers: Controllers;
  readonly #seen = new Map<string, Declared[]>();
  #waiting: Declared[] = [];

  constructor(
    private readonly repo: Repo,
    private readonly found: Survey,
  ) {
    this.#index = new ObjectIndex(found.files, this.reached);
    this.#controllers = new Controllers(found, repo.knowledge);
  }

  /** Adds the deployables, and everything that they lead to. */
  async follow(deployables: readonly Deployable[]): Promise<void> {
    await this.#add(deployables);
    while (this.#waiting.length > 0) {
      await this.#add((await mapParallel(this.#takeReady(), (declared) => this.#deployablesOf(declared))).flat());
    }
  }

  async #add(deployables: readonly Deployable[]): Promise<void> {
    for (const [deployable, objects] of await mapParallel(deployables, (each) => this.#withObjects(each))) {
      this.deployables.push(deployable);
      for (const file of deployable.content.files ?? []) this.reached.add(file);
      for (const object of objects) {
        this.#index.add(deployable.cluster, object);
        for (const declaration of groupKindOf(object) === FLUX_INSTANCE ? syncOf(object) : [object])
          this.#declare(declaration, deployable);
      }
    }
  }

  #declare(declaration: Resource, parent: Deployable): void {
    if (!declaresDeployable(declaration)) return;
    const declared = { declaration, parent, cluster: parent.cluster, unreached: parent.unreached };
    const namesakes = once(this.#seen, `${parent.cluster} ${keyOf(declaration)}`, () => []);
    for (const name of namesakes.flatMap((earlier) => rivalEntries(earlier, declared))) this.rivals.add(name);
    if (namesakes.some((earlier) => repeats(declared, earlier))) return;
    namesakes.push(declared);
    this.#waiting.push(declared);
  }

  /** Takes the declarations to follow next: those that lack the fewest objects, since they may bring what others lack. */
  #takeReady(): Declared[] {
    const lacking = this.#waiting.map(({ cluster, declaration }) => {
      const kind = groupKindOf(declaration);
      if (kind === HELM_RELEASE) return Infinity;
      if (kind === APPLICATION_SET) return 0.5;
      return kind === FLUX_KUSTOMIZATION
        ? referencesOf(declaration).filter((wanted) => !this.#index.applied(cluster, wanted)).length
        : 0;
    });
    const fewest = lacking.reduce((a, b) => Math.min(a, b));
    const ready = this.#waiting.filter((_, index) => lacking[index] === fewest);
    this.#waiting = this.#waiting.filter((_, index) => lacking[index] !== fewest);
    return ready;
  }

  async #deployablesOf(declared: Declared): Promise<Deployable[]> {
    const { repo } = this;
    const { cluster, declaration } = declared;
    const kind = groupKindOf(declaration);
    if (kind === APPLICATION_SET) return [await applicationSetDeployable(declared, repo, this.#index.argoClusters())];
    if (kind === APPLICATION) {
      return applicationDeployables(
        { ...declared, cluster: destinationName(declaration, this.#index.argoClusters(), cluster) },
        repo,
        this.#controllers.argo(cluster),
        this.found.plugins,
      );
    }
    const deployableOf = kind === HELM_RELEASE ? helmReleaseDeployable : kustomizationDeployable;
    return [
      await deployableOf(declared, {
        repo,
        flux: this.#controllers.flux(cluster),
        lookup: (reference) => this.#index.find(cluster, reference),
      }),
    ];
  }

  /** A deployable with the objects that may declare others. An app of apps that is a chart is rendered for that. */
  async #withObjects(deployable: Deployable): Promise<[Deployable, readonly Resource[]]> {
    const { content } = deployable;
    if (!content.declaresDeployables) return [deployable, content.objects ?? []];
    const rendered =
      lineageOf(deployable).length > MAX_DEPTH
        ? new CheckError(`Applications nest deeper than the limit of ${MAX_DEPTH} levels`)
        : await renderDeployable(deployable).catch(badInputOnly);
    if (!(rendered instanceof CheckError)) return [deployable, rendered];
    const gap = gapFrom(rendered, 'the releases that its chart declares');
    return [
      { ...deployable, content: { ...content, missing: [...(content.missing ?? []), gap] } },
      content.objects ?? [],
    ];
  }
}

/** Whether a declaration is one that was met before. Any other of that name is followed too, so that no change to it goes unseen. */
function repeats(later: Declared, earlier: Declared): boolean {
  const isSameFile = later.declaration.origin?.file === earlier.declaration.origin?.file;
  const isSameSpec = sameJson(later.declaration.body.spec, earlier.declaration.body.spec);
  const appliesItself = lineageOf(later.parent).some(({ declaration }) => declaration === earlier.declaration);
  if (appliesItself) return isSameFile || isSameSpec;
  return isSameFile && (isSameSpec || (isEntryObject(earlier) && !isEntryObject(later)));
}
