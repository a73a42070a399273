import { applyCrdsAdvice } from '../../analysis/crd-files';
import { type Preparation, preparationOf, unlessPrepared } from '../../analysis/hooks/preparations';
import { formatField } from '../../kubernetes/crd/compare/change';
import { definitionOf, servedVersion } from '../../kubernetes/crd/definition';
import { groupKindOf, versionOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { unique } from '../../util/collections';
import type { Detection, Rule } from '../rule';
import { byField } from './faults';
import { type ShippedCrd, differencesOf, shippedCrds } from './shipped';
import { faultsUnder, forEachInstance } from './user-objects';

/** How to get a CRD in `crds/` into the cluster. */
export function applyAdvice(upgrade: Upgrade, { crd, inCrdsFolder }: ShippedCrd): string {
  if (!inCrdsFolder) return `Let Flux reconcile ${crd.name}, or apply it by hand.`;
  if (upgrade.engine.name === 'flux')
    return 'Have the HelmRelease update its CRDs:\nspec:\n  upgrade:\n    crds: CreateReplace';
  // An operator needs all its CRDs, so one command serves every one that changed.
  const changed = shippedCrds(upgrade).filter((other) => other.inCrdsFolder && (other.crd === crd || differs(other)));
  return applyCrdsAdvice(changed.map((other) => other.crd));
}

/** The hook that applies a CRD which the engine leaves alone, by the moment `before` or at all. */
export function hookThatApplies(
  upgrade: Upgrade,
  { crd, existing }: ShippedCrd,
  before = Infinity,
): Preparation | undefined {
  return preparationOf(upgrade, existing ? 'update' : 'create', crd, before);
}

function differs(shipped: ShippedCrd): boolean {
  return !shipped.existing || differencesOf(shipped).length > 0;
}

export const crdNotApplied: Rule = {
  id: 'crd-not-applied',
  surface: 'crd',
  effect: 'breaking',
  title: 'A changed CRD in crds/ is not applied',
  explanation:
    "Helm installs a chart's crds/ once and never upgrades it, and Flux does so for certain only with CreateReplace. The new operator then runs against the old schema, and the server prunes every field that is new.",
  example: 'crds/cart.yaml gains spec.limit, and after helm upgrade the server still drops it.',
  remedy: 'Apply the CRDs with kubectl before the upgrade, or set upgrade.crds: CreateReplace in the HelmRelease.',
  *check(upgrade) {
    const shipped = shippedCrds(upgrade);
    for (const entry of shipped) {
      const message = entry.inCrdsFolder && entry.applied !== 'yes' ? describeGap(entry) : undefined;
      if (!message) continue;
      const gap = { resource: entry.crd, message, fix: applyAdvice(upgrade, entry) };
      yield unlessPrepared(gap, hookThatApplies(upgrade, entry));
      if (!upgrade.cluster.live)
        yield {
          what: 'whether you have applied crds/ yourself',
          why: "without a cluster, the old chart's CRDs are taken to be in force",
          limit: 'no-cluster',
        };
    }
    if (shipped.some(({ crd }) => upgrade.cluster.live?.unreadable.has(groupKindOf(crd)))) {
      yield {
        what: 'the CRDs in the cluster',
        why: "they cannot be read, so the old release's stand in for them",
        limit: 'forbidden',
      };
    }
  },
};

function describeGap(shipped: ShippedCrd): string | undefined {
  if (!shipped.existing) return 'It is new in crds/, and the upgrade does not create it.';
  const changes = differencesOf(shipped).filter(({ kind }) => kind !== 'deprecated');
  if (changes.length === 0) return undefined;
  // What is new matters most, since it is what the new operator and its users will write.
  const newFirst = changes.toSorted(
    (a, b) =>
      Number(b.kind === 'added') - Number(a.kind === 'added') || (a.field?.length ?? 0) - (b.field?.length ?? 0),
  );
  const names = unique(newFirst.map(({ field, id }) => (field ? formatField(field) : id)));
  const outcome = shipped.applied === 'maybe' ? "Flux's default policy may leave" : 'the upgrade leaves';
  return `It differs in ${listOf(names)}, and ${outcome} the ${shipped.existing.live ? 'live' : 'old'} CRD in force.`;
}

export const crdObjectNeedsUpdate: Rule = {
  id: 'crd-object-needs-update',
  surface: 'crd',
  effect: 'regression',
  title: 'One of your objects needs a CRD update that will not happen',
  explanation:
    'The object fits the CRD that the new chart ships in crds/, but the upgrade leaves the old CRD in force, which drops its new fields or refuses it.',
  example: 'Your Cart sets spec.limit, which only the new crds/cart.yaml has.',
  remedy: 'Apply the new CRD first, and then the object.',
  check: (upgrade) =>
    forEachInstance(upgrade, function* ({ object, shipped }): Generator<Detection> {
      const { crd, existing, applied } = shipped;
      if (applied === 'yes' || !existing || object.live || differencesOf(shipped).length === 0) return;
      if (!servedVersion(definitionOf(crd), object.apiVersion)) return;
      const faults = servedVersion(definitionOf(existing), object.apiVersion)
        ? byField(faultsUnder(upgrade, object, existing, crd).filter(({ kind }) => kind !== 'unknown'))
        : [{ path: ['apiVersion'], text: `${versionOf(object.apiVersion)} is not served` }];
      for (const { path, text } of faults) {
        const need: Detection = {
          path,
          effect: applied === 'maybe' ? 'breaking' : undefined,
          message: `It needs the new ${crd.name}, which the upgrade ${applied === 'maybe' ? 'may' : 'does'} not apply. Under the old one, ${text}.`,
          fix: applyAdvice(upgrade, shipped),
        };
        yield unlessPrepared(need, hookThatApplies(upgrade, shipped));
      }
    }),
};
