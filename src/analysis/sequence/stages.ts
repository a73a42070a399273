// What each engine does, in which order, and where it stops to wait. Rules ask index.ts.
import { byKind } from '../../kubernetes/engine/kind-order';
import { syncOptionsOn } from '../../kubernetes/engine/settings';
import { argoPhasesOf, helmEventsOf, hooksThatRun, isDeletedOnSuccess, waveOf, weightOf } from '../../kubernetes/hooks';
import { type Resource, groupKindOf, indexByKey, keyOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { compareText, groupBy } from '../../util/collections';
import { memoize } from '../../util/memoize';
import { removalsOf } from '../removals';

/** Before the release's own objects are applied, along with them, or after. */
export type Phase = 'pre' | 'main' | 'post';

/** What the engine does in one go: a Helm hook, Helm's whole manifest, or a wave of Argo CD. */
export interface Stage {
  readonly phase: Phase;
  /** For people: "the pre-upgrade hooks", "sync wave 2". */
  readonly name: string;
  /** In the order in which they are sent. */
  readonly applies: readonly Resource[];
  /** What must get ready, or run to its end, before the engine goes on. If one does not, the operation fails. */
  readonly awaits: readonly Resource[];
  readonly deletes: readonly Resource[];
}

const NOTHING = { applies: [], awaits: [], deletes: [] };

export const stagesOf = memoize((upgrade: Upgrade): Stage[] =>
  upgrade.engine.name === 'argocd'
    ? argoStages(upgrade)
    : [
        ...crdStages(upgrade),
        ...helmHookStages(upgrade, 'pre'),
        manifestStage(upgrade),
        ...helmHookStages(upgrade, 'post'),
      ],
);

/** Whether the object is a pod that runs to an end, or makes such pods. */
export function runsOnce(resource: Resource): boolean {
  return ['Job.batch', 'Pod'].includes(groupKindOf(resource));
}

function pruned(upgrade: Upgrade): Resource[] {
  return removalsOf(upgrade)
    .filter(({ spared, recreated }) => !spared && !recreated)
    .map(({ resource }) => resource);
}

/** Where `crds/` is applied at all, that comes before anything else. */
function crdStages({ engine, old, new: next }: Upgrade): Stage[] {
  const existing = indexByKey(old.crds);
  const applies = next.crds.filter(
    (crd) => engine.crds === 'update' || (engine.crds !== 'skip' && !existing.has(keyOf(crd))),
  );
  return applies.length > 0 ? [{ ...NOTHING, phase: 'pre', name: 'crds/', applies }] : [];
}

/** Helm sends its hooks one by one, and deletes those marked `hook-succeeded` when the last has run. */
function helmHookStages(upgrade: Upgrade, phase: Phase): Stage[] {
  const event = `${phase}-${upgrade.operation === 'uninstall' ? 'delete' : upgrade.operation}`;
  const hooks = hooksThatRun(upgrade)
    .filter((hook) => helmEventsOf(hook).includes(event))
    .sort(byKind(upgrade.engine))
    .sort((a, b) => weightOf(a) - weightOf(b) || compareText(a.name, b.name));
  const common = { ...NOTHING, phase, name: `the ${event} hooks` };
  const runs = hooks.map((hook) => ({ ...common, applies: [hook], awaits: [hook].filter(runsOnce) }));
  return hooks.length > 0 ? [...runs, { ...common, deletes: hooks.filter(isDeletedOnSuccess) }] : [];
}

function manifestStage(upgrade: Upgrade): Stage {
  const { engine } = upgrade;
  const applies = upgrade.new.resources.toSorted(byKind(engine));
  // Helm waits for a Job only with --wait-for-jobs, which is Flux's default.
  const awaits = applies.filter(({ kind }) => engine.waits && (kind !== 'Job' || engine.name === 'flux'));
  return { phase: 'main', name: "the release's other objects", applies, awaits, deletes: pruned(upgrade) };
}

/** Argo CD starts a wave when the one before is healthy. It does not wait for the last, but for the hooks in it. */
function argoStages(upgrade: Upgrade): Stage[] {
  const hooks = hooksThatRun(upgrade);
  const inPhase = (name: string): Resource[] => hooks.filter((hook) => argoPhasesOf(hook).includes(name));
  const [before, after] = upgrade.operation === 'uninstall' ? ['PreDelete', 'PostDelete'] : ['PreSync', 'PostSync'];
  const stages = [
    ...waves(upgrade, 'pre', before, inPhase(before)),
    ...waves(upgrade, 'main', 'Sync', [...upgrade.new.resources, ...inPhase('Sync')], pruned(upgrade)),
    ...waves(upgrade, 'post', after, inPhase(after)),
  ];
  const last = stages.pop();
  if (!last) return [];
  const awaits = last.applies.some((object) => hooks.includes(object)) ? last.awaits : [];
  const cleanup = { ...NOTHING, phase: last.phase, name: 'the end of the sync' };
  return [...stages, { ...last, awaits }, { ...cleanup, deletes: hooks.filter(isDeletedOnSuccess) }];
}

function waves(upgrade: Upgrade, phase: Phase, name: string, objects: Resource[], prunes: Resource[] = []): Stage[] {
  const applied = groupBy(objects.toSorted(byKind(upgrade.engine)), waveOf);
  const deleted = groupBy(prunes, (object) =>
    syncOptionsOn(object).has('PruneLast=true') ? Infinity : waveOf(object),
  );
  const numbers = [...new Set([...applied.keys(), ...deleted.keys()])].sort((a, b) => a - b);
  return numbers.map((wave) => {
    const applies = applied.get(wave) ?? [];
    const named = numbers.length > 1 && wave !== Infinity ? `wave ${wave} of the ${name} phase` : `the ${name} phase`;
    return { phase, name: named, applies, awaits: applies, deletes: deleted.get(wave) ?? [] };
  });
}
