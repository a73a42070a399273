import { preparationOf } from '../../../analysis/hooks/preparations';
import { objectsInSight } from '../../../analysis/in-sight';
import { isPlaceholder } from '../../../analysis/placeholders';
import { predecessorOf, removalsOf, workloadPairs } from '../../../analysis/removals';
import { claimTemplatesOf, claimsOf, firstClaimOf } from '../../../analysis/storage/claims';
import { type Mount, mountsIn, mountsOf, preparerOf, resolvePath, runsWithApp } from '../../../analysis/storage/mounts';
import { valuesKeyFor } from '../../../analysis/values-keys';
import { SCRATCH_DIRECTORY } from '../../../kubernetes/data-directories';
import { containerPairs } from '../../../kubernetes/pods';
import { type ResourcePair, changesOf } from '../../../model/changes';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import { asObject, asString } from '../../../util/json';
import { memoize } from '../../../util/memoize';
import { formatPath, scalarsOf, valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { MOVES_FILES, statefulPairs } from './stateful';

export const dataNotMounted: Rule = {
  id: 'data-not-mounted',
  surface: 'manifest',
  effect: 'data-loss',
  title: 'The pods start without their data',
  explanation:
    'The claim or directory that holds the data stays, and the new pods no longer mount it. They start on an ' +
    'emptyDir, a new claim or nothing, and what they write there is apart from the old data. It is a warning where ' +
    'the new storage may hold a copy, a container moves the files, or the data looks like a cache.',
  example: 'persistence.enabled turns false by default, and an emptyDir takes the place of your existingClaim.',
  remedy: 'Point the new chart at the old claim, or copy the data over before the pods start.',
  *check(upgrade) {
    for (const pair of [...statefulPairs(upgrade), ...pairsByClaim(upgrade)]) {
      const had = mountsOf(pair.old).filter(({ storage, container }) => storage && runsWithApp(container));
      const has = new Set(mountsOf(pair.new).flatMap((mount) => (runsWithApp(mount.container) ? mount.storage : [])));
      const writableFirst = had.toSorted((a, b) => Number(a.readOnly) - Number(b.readOnly));
      const lost = uniqueBy(writableFirst, ({ storage }) => storage).filter(({ storage }) => !has.has(storage));
      for (const mount of lost) if (!isToldElsewhere(upgrade, pair, mount.claim)) yield* detect(upgrade, pair, mount);
    }
    for (const pair of workloadPairs(upgrade)) yield* swappedClaims(upgrade, pair);
  },
};

/** Workloads that nothing else pairs, where one mounts the claim that takes the place of the other's. */
function pairsByClaim(upgrade: Upgrade): ResourcePair[] {
  const paired = new Set(workloadPairs(upgrade).flatMap((pair) => [pair.old, pair.new]));
  const { added, removed } = changesOf(upgrade);
  const unpaired = (some: readonly Resource[]): Resource[] =>
    some.filter((one) => !paired.has(one) && claimsOf(one).size > 0);
  return unpaired(added).flatMap((next) => {
    const earlier = [...claimsOf(next).values()]
      .flatMap((name) => claimNamed(upgrade, next, name) ?? [])
      .map((claim) => predecessorOf(upgrade, claim)?.name);
    const old = unpaired(removed).find((one) => [...claimsOf(one).values()].some((name) => earlier.includes(name)));
    return old ? [{ old, new: next }] : [];
  });
}

/** `data-deleted` tells of a claim that goes, and `volumes-stranded` of a claim template that does. */
function isToldElsewhere(upgrade: Upgrade, { old, new: next }: ResourcePair, claim: string | undefined): boolean {
  if (!claim) return false;
  if (claimTemplatesOf(old).some((name) => firstClaimOf(old, name) === claim))
    return ![...claimsOf(next).values()].includes(claim);
  const removal = removalsOf(upgrade).find(
    ({ resource }) => resource.kind === 'PersistentVolumeClaim' && resource.name === claim,
  );
  return !!removal && !removal.spared && !preparationOf(upgrade, 'keep', removal.resource);
}

/** A volume that no container of the manifest mounts, as one for an injected sidecar, and that moves to a new claim. */
function* swappedClaims(upgrade: Upgrade, pair: ResourcePair): Generator<Detection> {
  const later = claimsOf(pair.new);
  for (const [volume, claim] of claimsOf(pair.old)) {
    const next = later.get(volume);
    if (!next || [...later.values()].includes(claim) || mountsOf(pair.old).some((mount) => mount.claim === claim))
      continue;
    if (isToldElsewhere(upgrade, pair, claim) || !startsEmpty(upgrade, pair.new, next)) continue;
    yield {
      resource: pair.new,
      path: `volume ${volume}`,
      message: `Its volume ${volume} moves from claim ${claim}, which keeps its data, to the new, empty claim ${next}.`,
      fix: fixFor(upgrade, pair.new, { claim, storage: `claim ${claim}` }),
    };
  }
}

function* detect(upgrade: Upgrade, pair: ResourcePair, mount: Mount): Generator<Detection> {
  const { storage = '', mountPath } = mount;
  const container = containerPairs(pair.old, pair.new).find(({ old }) => old.value === mount.container.value)?.new;
  const mounts = container ? mountsIn(pair.new, container) : mountsOf(pair.new);
  const replacement = resolvePath(mounts, mountPath)?.mount;
  const isUsedElsewhere = storageInUse(upgrade).has(`${pair.old.namespace}/${storage}`);
  const isOfNode = mount.volume.hostPath !== undefined && (mount.readOnly || pair.new.kind === 'DaemonSet');
  if (!replacement && (isUsedElsewhere || isOfNode)) return;
  if (isPlaceholder(storage) || isPlaceholder(replacement?.storage)) return;

  const mover = preparerOf(upgrade, pair.new, storage, MOVES_FILES);
  const mayHoldCopy = replacement?.storage !== undefined && !startsEmpty(upgrade, pair.new, replacement.claim);
  const isMinor = mount.readOnly || isOfNode || isUsedElsewhere || SCRATCH_DIRECTORY.test(mountPath);
  const doubt = mover ? ` It relies on ${mover} to carry the files over.` : '';
  yield {
    resource: pair.new,
    path: replacement?.mountPath === mountPath ? replacement.path : `volume ${asString(mount.value.name)}`,
    effect: mover || mayHoldCopy || isMinor || !container ? 'breaking' : undefined,
    message: `It no longer mounts ${storage}, which keeps its data. At ${mountPath} the pods find ${describe(replacement, mayHoldCopy)}.${doubt}`,
    fix: fixFor(upgrade, pair.new, mount),
  };
}

const storageInUse = memoize(({ new: next }: Upgrade) => {
  const used = next.resources.flatMap((workload) =>
    mountsOf(workload)
      .filter(({ container }) => runsWithApp(container))
      .map(({ storage }) => `${workload.namespace}/${storage}`),
  );
  return new Set(used);
});

function claimNamed(upgrade: Upgrade, { namespace }: Resource, name: string): Resource | undefined {
  return objectsInSight(upgrade).after.find({ kind: 'PersistentVolumeClaim', namespace, name });
}

/** Whether this upgrade makes the claim, and from nothing. */
function startsEmpty(upgrade: Upgrade, workload: Resource, claim: string | undefined): boolean {
  if (!claim) return false;
  if (claimTemplatesOf(workload).some((name) => firstClaimOf(workload, name) === claim))
    return !claimNamed(upgrade, workload, claim);
  const made = claimNamed(upgrade, workload, claim);
  const { dataSource, dataSourceRef, volumeName, selector } = asObject(made?.body.spec);
  return !!made && changesOf(upgrade).added.includes(made) && !(dataSource || dataSourceRef || volumeName || selector);
}

function describe(replacement: Mount | undefined, mayHoldCopy: boolean): string {
  if (!replacement) return 'no volume, so what they write there goes with the pod';
  if (!replacement.storage) return 'a volume that starts empty and goes with the pod';
  return mayHoldCopy ? `${replacement.storage}, which must hold a copy` : `the new, empty ${replacement.storage}`;
}

function fixFor(upgrade: Upgrade, workload: Resource, { claim, storage }: Pick<Mount, 'claim' | 'storage'>): string {
  const { merged } = upgrade.new.values;
  const [named] = scalarsOf(merged).find(([path, value]) => value === claim && /claim/i.test(path.join())) ?? [];
  const switchKey = valuesKeyFor(upgrade, workload, 'persistence.enabled', 'persistentVolume.enabled');
  if (named) {
    const hint = switchKey && valueAt(merged, switchKey) !== true ? `set ${switchKey} to true, or ` : '';
    return `You name it in ${formatPath(named)}, which no longer mounts it: ${hint}look for the key that does in the new chart.`;
  }
  const claimKey = valuesKeyFor(
    upgrade,
    workload,
    'persistence.existingClaim',
    'persistentVolume.existingClaim',
    'existingClaim',
  );
  if (claim && claimKey) return `Set ${claimKey} to ${claim}${switchKey ? `, with ${switchKey} true` : ''}.`;
  return `Mount ${storage} again through your values${switchKey ? ` (see ${switchKey})` : ''}, or copy its data over first.`;
}
