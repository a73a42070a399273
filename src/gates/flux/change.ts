import { checkUpgrade } from '../../check/upgrade';
import { readKustomization } from '../../declarations/flux/kustomization';
import { readReconciled } from '../../declarations/flux/reconciled';
import { namespaceOf } from '../../declarations/flux/references';
import { FLUX_KUSTOMIZATION, HELM_RELEASE, isGitOpsObject } from '../../declarations/kinds';
import { unreadFieldsOf } from '../../declarations/unread-fields';
import { joinUnresolved, unresolvedIn } from '../../gitops/unresolved-inputs';
import { engineFor } from '../../kubernetes/engine/settings';
import type { NotChecked } from '../../model/finding';
import { secretsOf } from '../../model/known-secrets';
import { type Results, joinResults } from '../../model/report';
import type { Side } from '../../model/request';
import { type Resource, describeResource, groupKindOf, keyOf, labelOf, withBody } from '../../model/resource';
import { ENCRYPTED, isSealed } from '../../model/sops';
import { mapParallel } from '../../sources/parallel';
import { uniqueBy } from '../../util/collections';
import { expectedOnly } from '../../util/errors';
import { withValueAt } from '../../util/path';
import { waiversOnPin } from '../../verdict/waiver-annotations';
import { appliedManifest } from '../applied';
import { missingBaseline, readLiveObjects } from '../deployed';
import { assertLocal, inventoryOf } from './live';
import { type ReleaseSetting, checkRelease, checkUninstall } from './releases';

/** A Kustomization's own objects, then what follows from its HelmReleases and from the objects that it prunes. */
export async function checkChange(
  kustomization: Resource,
  built: readonly Resource[],
  setting: ReleaseSetting,
): Promise<Results> {
  const { cluster } = setting.flux;
  const target = `kustomization/${namespaceOf(kustomization)}/${kustomization.name}`;
  const { targetNamespace: namespace = 'default', engine } = readKustomization(kustomization);
  const inventory = inventoryOf(kustomization);
  const live = await readLiveObjects(cluster, namespace, built, inventory);
  if (live.unreadableReason) return joinResults([{ notChecked: [missingBaseline(live.unreadableReason, target)] }]);

  const applied = new Set(inventory.map(keyOf));
  const wanted = new Set(built.map(live.keyOf));
  const deployed = live.objects.filter(
    (object) => applied.has(keyOf(object)) && (wanted.has(keyOf(object)) || !isTakenOver(object, kustomization)),
  );
  const sealed = new Set(built.filter(isSealed).map(live.keyOf));
  const sideOf = (objects: readonly Resource[]): Side => ({
    kind: 'manifests',
    resources: objects.filter((object) => !sealed.has(live.keyOf(object))),
  });
  const before = deployed.map((object) => appliedManifest(object, 'kustomize-controller'));
  const request = { ...setting.extras, target, releaseName: kustomization.name, namespace, engine };
  const own = await checkUpgrade(
    { ...request, old: applied.size > 0 ? sideOf(before) : undefined, new: sideOf(built) },
    cluster,
  );

  const pruned = deployed.filter((object) => !wanted.has(keyOf(object)) && engineFor(engine, object, object).prune);
  const consequences = await checkConsequences(built, pruned, target, setting);

  const { unknown, secrets } = joinUnresolved(built.map(unresolvedIn));
  const notChecked = [...unknown, ...built.flatMap(unseenIn), ...unreadFieldsOf(built)].map((entry) => ({
    ...entry,
    target,
  }));
  const all = joinResults([own, { notChecked, waivers: waiversOnPin(kustomization, '*') }, consequences]);
  // A plain object is judged with the Kustomization, and again among each release's surroundings.
  const findings = uniqueBy(all.findings, (finding) =>
    finding.resource ? [finding.rule, keyOf(finding.resource), finding.path, finding.message].join('\0') : finding,
  );
  return { ...all, findings, secrets: [...all.secrets, secretsOf({ fromSecrets: secrets })] };
}

/** Flux prunes only what still carries the Kustomization's labels. */
export function isTakenOver(live: Resource, kustomization: Resource): boolean {
  const labels = Object.entries(readKustomization(kustomization).ownerLabels);
  return labels.some(([name, value]) => (labelOf(live, name) ?? value) !== value);
}

/**
 * Each is checked among the objects that the change leaves behind, so one commit can bump an operator and fix its custom
 * resources. One that cannot be checked keeps the gate shut, and hides none of the others.
 */
async function checkConsequences(
  built: readonly Resource[],
  pruned: readonly Resource[],
  target: string,
  setting: ReleaseSetting,
): Promise<Results> {
  const releases = built.filter((object) => groupKindOf(object) === HELM_RELEASE);
  // A controller neither upgrades nor uninstalls what is suspended.
  const active = [...releases, ...pruned].filter((object) => !readReconciled(object).suspended);
  const plain = built.filter((object) => !isGitOpsObject(object) && !isSealed(object));
  const { objects = [], circumstances: { appliedFirst = [], deletedAlong = [] } = {} } = setting.extras;
  const circumstances = {
    appliedFirst: [...appliedFirst, ...plain],
    deletedAlong: new Set([...deletedAlong, ...pruned.map(keyOf)]),
  };
  const among = { ...setting, extras: { ...setting.extras, objects: [...objects, ...plain], circumstances } };
  const parts = await mapParallel(active, (object) =>
    (object.live ? checkDeletion(object, among) : checkRelease(object, among)).catch((error: unknown) => ({
      notChecked: [{ what: describeResource(object), why: expectedOnly(error).message, target }],
    })),
  );
  return joinResults(parts);
}

async function checkDeletion(live: Resource, setting: ReleaseSetting): Promise<Partial<Results>> {
  if (groupKindOf(live) === HELM_RELEASE) return checkUninstall(live, setting);
  if (groupKindOf(live) !== FLUX_KUSTOMIZATION) return {};
  if (!readKustomization(live).deletesItsObjects) return {};
  assertLocal(live);
  return checkChange(withBody(live, withValueAt(live.body, ['spec', 'prune'], true)), [], setting);
}

function unseenIn(object: Resource): NotChecked[] {
  if (isSealed(object)) return [{ what: `changes to ${describeResource(object)}`, ...ENCRYPTED }];
  if (groupKindOf(object) !== FLUX_KUSTOMIZATION) return [];
  return [{ what: `what ${describeResource(object)} applies`, why: 'it needs a gate of its own', limit: 'not-given' }];
}
