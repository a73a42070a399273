import { type Unit, familyOf } from '../gitops/deployable';
import { engineFor, isLeftAlone } from '../kubernetes/engine/settings';

/** What a commit does to a unit of the base revision. */
export interface Fate {
  /** Its objects are deleted: it is removed or renamed, or what applied it is. */
  readonly deletes?: boolean;
  /** The unit whose end brings that about, when its own declaration stays. */
  readonly endsWith?: Unit;
  /** Another unit takes its declaration over, and the one that it leaves may prune it first. */
  readonly leaves?: Unit;
  /** What declared it cannot be built now, so nothing is known of it. */
  readonly isHidden?: boolean;
}

export class Fates {
  readonly #declared: Map<string, Unit>;

  /** `successors` has the units whose declarations keep their names. */
  constructor(
    private readonly successors: ReadonlyMap<Unit, Unit>,
    after: readonly Unit[],
  ) {
    this.#declared = new Map(after.map((unit) => [declarationOf(unit), unit]));
  }

  of(unit: Unit): Fate {
    const { parent } = unit;
    const next = this.successors.get(unit);
    if (!next) return { deletes: this.#endDeletes(unit), isHidden: this.#isHidden(unit) };
    if (!parent?.declaration || !unit.cascades) return {};
    const hasLeft = next.parent !== undefined && familyOf(next.parent) !== familyOf(parent);
    const { deletes, endsWith = hasLeft ? parent : undefined, isHidden } = this.of(parent);
    if (deletes && endsWith && !isHidden && isPruned(unit, parent, true)) return { deletes, endsWith };
    const isPruning = this.successors.get(parent)?.engine.prune === true;
    return hasLeft && isPruned(unit, parent, isPruning) ? { leaves: parent } : {};
  }

  #isHidden({ parent }: Unit): boolean {
    if (!parent) return false;
    const next = this.successors.get(parent);
    if (!next) return this.#isHidden(parent);
    const known = new Set(parent.payload.missing?.map(({ what }) => what));
    return next.payload.failure !== undefined || (next.payload.missing ?? []).some(({ what }) => !known.has(what));
  }

  #endDeletes(unit: Unit): boolean {
    // Its Application goes on, without this source or in another cluster.
    const sibling = this.#declared.get(declarationOf(unit));
    if (sibling) return sibling.cluster === unit.cluster && sibling.engine.prune;
    const { parent, cascades } = unit;
    // Nothing in the repo says how an entry point is applied, so what leaves one is taken to be deleted.
    if (!cascades || !parent?.declaration) return cascades;
    return isPruned(unit, parent, this.of(parent).deletes || this.successors.get(parent)?.engine.prune === true);
  }
}

function declarationOf(unit: Unit): string {
  return `${unit.parent?.cluster} ${familyOf(unit)}`;
}

/** Whether a parent that does or does not prune deletes the object that declares a unit. */
function isPruned({ declaration }: Unit, parent: Unit, prune: boolean): boolean {
  const engine = { ...parent.engine, prune };
  return declaration !== undefined && engineFor(engine, declaration).prune && !isLeftAlone(engine, declaration);
}
