import { definitionOf, servedVersion } from '../../kubernetes/crd/definition';
import { versionOf } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { memoize } from '../../util/memoize';
import type { Rule } from '../rule';
import { type Fault, byField, isLoss, isRefusal, undecided } from './faults';
import type { ShippedCrd } from './shipped';
import { unmatchedObjects } from './unmatched-objects';
import { type Instance, faultsUnder, forEachInstance, instancesOf, writtenVersionsOf } from './user-objects';

/** What the new CRD makes worse for each instance. */
const newFaults = memoize((upgrade: Upgrade): Map<Instance, Fault[]> => {
  const faultsFor = ({ object, shipped: { crd, existing, unchanged } }: Instance): Fault[] =>
    existing && !unchanged ? faultsUnder(upgrade, object, crd, existing) : [];
  return new Map(instancesOf(upgrade).map((instance) => [instance, faultsFor(instance)]));
});

function once({ crd, applied }: ShippedCrd): string {
  return applied === 'yes' ? `Under the new ${crd.name}` : `Once the new ${crd.name} is applied`;
}

export const crdObjectPruned: Rule = {
  id: 'crd-object-pruned',
  surface: 'crd',
  effect: 'regression',
  title: 'One of your objects loses a field',
  explanation:
    'The new CRD does not list a field that the object sets. The value disappears from reads at once, and for good at the next write. Server-side apply and kubectl apply then refuse the manifest.',
  example: 'Your Cart sets spec.giftWrap, which the new CRD spells spec.giftwrap.',
  remedy: 'Save the value, and move it to the field that replaces it along with the upgrade.',
  check: (upgrade) =>
    forEachInstance(upgrade, (instance) =>
      byField(newFaults(upgrade).get(instance)?.filter(isLoss) ?? []).map(({ path, text }) => ({
        path,
        message: `${once(instance.shipped)}, ${text}, so the server drops its value.`,
      })),
    ),
};

export const crdObjectInvalid: Rule = {
  id: 'crd-object-invalid',
  surface: 'crd',
  effect: 'regression',
  title: 'One of your objects no longer validates',
  explanation:
    'The object fits the CRD in the cluster and not the new one. The upgrade succeeds, and from Kubernetes 1.30 on the server lets unchanged fields through, so the failure comes later: when the field is next changed, or the object is created again, as in a restore.',
  example: 'Your Cart has mode: EXPRESS, and the new CRD allows only Express and Standard.',
  remedy: 'Change the object to fit the new CRD: before the upgrade if the old CRD allows it, or else right after.',
  *check(upgrade) {
    yield* forEachInstance(upgrade, (instance) => {
      const violations = newFaults(upgrade).get(instance)?.filter(isRefusal);
      return byField(violations ?? []).map(({ path, text, faults }) => ({
        path,
        message: `${once(instance.shipped)}, ${text}. The server refuses the object ${
          faults.every(({ kind }) => kind === 'transition')
            ? 'when it is next applied'
            : 'when that part changes or it is created again'
        }.`,
      }));
    });
    for (const [{ object }, faults] of newFaults(upgrade)) yield* undecided(object, faults);
    yield* unmatchedObjects(upgrade);
  },
};

export const crdObjectVersionUnserved: Rule = {
  id: 'crd-object-version-unserved',
  surface: 'crd',
  effect: 'regression',
  title: 'One of your objects is written in a version that goes',
  explanation:
    'The upgrade succeeds and the object stays, but whatever writes it in the old version fails from then on. For a live object, its managedFields tell who that is.',
  example: 'Your ExternalSecret is written as v1beta1, and the new CRD serves only v1.',
  remedy:
    "Change the manifest's apiVersion, and any fields that differ between the versions, and apply it before the upgrade.",
  check: (upgrade) =>
    forEachInstance(upgrade, function* ({ object, shipped }) {
      if (!shipped.existing || shipped.unchanged) return;
      const [before, after] = [definitionOf(shipped.existing), definitionOf(shipped.crd)];
      const lost = writtenVersionsOf(object).find(
        ({ apiVersion }) => servedVersion(before, apiVersion) && !servedVersion(after, apiVersion),
      );
      if (!lost) return;
      const served = after.versions.flatMap(({ name, served }) => (served ? [`${after.group}/${name}`] : []));
      yield {
        path: ['apiVersion'],
        message: `${once(shipped)}, ${versionOf(lost.apiVersion)} is not served, and ${lost.manager ?? 'this manifest'} writes the object as ${lost.apiVersion}.`,
        fix: served.length > 0 ? `Write it in a version that is served: ${listOf(served)}.` : undefined,
      };
    }),
};
