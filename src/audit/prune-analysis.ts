import { type Deployable, familyOf } from '../gitops/deployable';
import { engineFor, isLeftAlone } from '../kubernetes/engine/settings';

/** What a commit does to a deployable of the base revision. */
export interface PruneOutcome {
  /** Its objects are deleted: it is removed or renamed, or what applied it is. */
  readonly deletes?: boolean;
  /** The deployable whose end brings that about, when its own declaration stays. */
  readonly endsWith?: Deployable;
  /** Another deployable takes its declaration over, and the one that it leaves may prune it first. */
  readonly leaves?: Deployable;
  /** What declared it cannot be built now, so nothing is known of it. */
  readonly isHidden?: boolean;
}

export class PruneAnalysis {
  readonly #declared: Map<string, Deployable>;

  /** `successors` has the deployables whose declarations keep their names. */
  constructor(
    private readonly successors: ReadonlyMap<Deployable, Deployable>,
    after: readonly Deployable[],
  ) {
    this.#declared = new Map(after.map((deployable) => [declarationOf(deployable), deployable]));
  }

  of(deployable: Deployable): PruneOutcome {
    const { parent } = deployable;
    const next = this.successors.get(deployable);
    if (!next) return { deletes: this.#endDeletes(deployable), isHidden: this.#isHidden(deployable) };
    if (!parent?.declaration || !deployable.cascades) return {};
    const hasLeft = next.parent !== undefined && familyOf(next.parent) !== familyOf(parent);
    const { deletes, endsWith = hasLeft ? parent : undefined, isHidden } = this.of(parent);
    if (deletes && endsWith && !isHidden && isPruned(deployable, parent, true)) return { deletes, endsWith };
    const isPruning = this.successors.get(parent)?.engine.prune === true;
    return hasLeft && isPruned(deployable, parent, isPruning) ? { leaves: parent } : {};
  }

  #isHidden({ parent }: Deployable): boolean {
    if (!parent) return false;
    const next = this.successors.get(parent);
    if (!next) return this.#isHidden(parent);
    const known = new Set(parent.content.missing?.map(({ what }) => what));
    return next.content.failure !== undefined || (next.content.missing ?? []).some(({ what }) => !known.has(what));
  }

  #endDeletes(deployable: Deployable): boolean {
    if (deployable.parent && this.successors.get(deployable.parent)?.uninstalls?.includes(deployable.identity))
      return true;
    // Its Application goes on, without this source or in another cluster.
    const sibling = this.#declared.get(declarationOf(deployable));
    if (sibling) return sibling.cluster === deployable.cluster && sibling.engine.prune;
    const { parent, cascades } = deployable;
    // Nothing in the repo says how an entry point is applied, so what leaves one is taken to be deleted.
    if (!cascades || !parent?.declaration) return cascades;
    return isPruned(deployable, parent, this.of(parent).deletes || this.successors.get(parent)?.engine.prune === true);
  }
}

function declarationOf(deployable: Deployable): string {
  return `${deployable.parent?.cluster} ${familyOf(deployable)}`;
}

/** Whether a parent that does or does not prune deletes the object that declares a deployable. */
function isPruned({ declaration }: Deployable, parent: Deployable, prune: boolean): boolean {
  const engine = { ...parent.engine, prune };
  return declaration !== undefined && engineFor(engine, declaration).prune && !isLeftAlone(engine, declaration);
}
