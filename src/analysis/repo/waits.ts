// What waits for what. Each owner is first applied and then ready, and each of those steps waits for others.
import { readKustomization } from '../../declarations/flux/kustomization';
import { FLUX_KUSTOMIZATION } from '../../declarations/kinds';
import type { Dependency } from '../../model/dependency';
import { groupKindOf } from '../../model/resource';
import { groupBy, uniqueBy } from '../../util/collections';
import { memoize, once } from '../../util/memoize';
import { type ClusterIndex, type Owner, describeName } from './cluster-index';

export interface Wait {
  readonly from: string;
  readonly to: string;
  readonly waiter: Owner;
  readonly awaited: Owner;
  /** `health`: for what it applies or checks. `parent`: for the owner that applies its declaration. */
  readonly cause: 'dependency' | 'health' | 'parent' | 'itself';
  readonly dependency?: Dependency;
}

export const appliedStep = ({ identity }: Owner): string => `${identity} applied`;
const readyStep = ({ identity }: Owner): string => `${identity} ready`;

export const waitsIn = memoize(({ declared }: ClusterIndex): Wait[] => {
  const owners = uniqueBy(declared, ({ identity }) => identity);
  const byIdentity = groupBy(owners, ({ identity }) => identity);
  const byName = groupBy(owners, ({ declaration }) => declaration && describeName(declaration));
  const byParent = groupBy(owners, ({ parent }) => parent);
  const checkedBy = ({ identity, declaration }: Owner): Owner[] => {
    if (!declaration || groupKindOf(declaration) !== FLUX_KUSTOMIZATION) return [];
    const { waits, healthChecks } = readKustomization(declaration);
    return waits
      ? (byParent.get(identity) ?? [])
      : healthChecks.flatMap((each) => byName.get(describeName(each)) ?? []);
  };
  return owners.flatMap((waiter): Wait[] => {
    const [applied, ready] = [appliedStep(waiter), readyStep(waiter)];
    const others = (some: readonly Owner[] = []): Owner[] => some.filter((owner) => owner !== waiter);
    return [
      { from: ready, to: applied, waiter, awaited: waiter, cause: 'itself' },
      ...waiter.dependencies.flatMap((dependency) =>
        (dependency.hasOwnCondition ? [] : (byIdentity.get(dependency.identity) ?? [])).map((awaited): Wait => ({
          from: applied,
          to: readyStep(awaited),
          waiter,
          awaited,
          cause: 'dependency',
          dependency,
        })),
      ),
      ...others(checkedBy(waiter)).map((awaited): Wait => ({
        from: ready,
        to: readyStep(awaited),
        waiter,
        awaited,
        cause: 'health',
      })),
      ...others(byIdentity.get(waiter.parent ?? '')).map((awaited): Wait => ({
        from: applied,
        to: appliedStep(awaited),
        waiter,
        awaited,
        cause: 'parent',
      })),
    ];
  });
});

const byStart = memoize((waits: readonly Wait[]) => groupBy(waits, ({ from }) => from));

/** The fewest waits that lead from one step to another, if any do. */
export function chainOf(waits: readonly Wait[], from: string, to: string): Wait[] | undefined {
  const chains = new Map<string, Wait[]>([[from, []]]);
  for (const [step, chain] of chains) {
    if (step === to) return chain;
    for (const wait of byStart(waits).get(step) ?? []) once(chains, wait.to, () => [...chain, wait]);
  }
  return undefined;
}

/** The waits that never end: those in a cycle, and those for one. */
export function endless(waits: readonly Wait[]): Wait[] {
  const open = new Map([...byStart(waits)].map(([step, own]) => [step, own.length]));
  const byEnd = groupBy(waits, ({ to }) => to);
  const done = new Set([...byEnd.keys()].filter((step) => !open.has(step)));
  for (const step of done) {
    for (const { from } of byEnd.get(step) ?? []) {
      open.set(from, (open.get(from) ?? 0) - 1);
      if (open.get(from) === 0) done.add(from);
    }
  }
  return waits.filter(({ to }) => !done.has(to));
}
