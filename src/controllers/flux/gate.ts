import { relative } from 'node:path';
import { checkUpgrade } from '../../check';
import { CONFIG_FILE } from '../../config/config';
import { existing, folderIn } from '../../gitops/content';
import { doubtsOf, joinDoubts } from '../../gitops/doubts';
import { specOf, textOf } from '../../gitops/fields';
import { kustomizationEngine, renderKustomization } from '../../gitops/flux/kustomization';
import { ENCRYPTED, type Lookup, describeReference, namespaceOf, referenceIn } from '../../gitops/flux/references';
import { FLUX_KUSTOMIZATION, HELM_RELEASE } from '../../gitops/kinds';
import { engineFor } from '../../kubernetes/engine/settings';
import { CheckError, expectedOnly } from '../../model/errors';
import type { NotChecked } from '../../model/finding';
import { asString } from '../../model/json';
import { withValueAt } from '../../model/path';
import { type Results, joinResults } from '../../model/report';
import { type Resource, describeResource, groupKindOf, keyOf, withBody } from '../../model/resource';
import type { Sources } from '../../sources/cache';
import type { Cluster } from '../../sources/cluster/client';
import { mapParallel } from '../../sources/parallel';
import { redactResults } from '../../verdict/redact';
import { waiversOnPin } from '../../verdict/waiver-annotations';
import { appliedManifest } from '../applied';
import { missingBaseline, readSurroundings } from '../deployed';
import type { Gate } from '../gate';
import { LiveFlux, inventoryOf } from './live';
import { type ReleaseSetting, checkRelease, checkUninstall, releaseTarget } from './releases';
import { gapsInStamp } from './stamp';

export interface FluxGateOptions {
  readonly sources: Sources;
  /** The folder where the Job's stamp is mounted. */
  readonly stamp?: string;
}

/** What a Kustomization will apply from its source's present artifact. */
export async function kustomizationGate(
  cluster: Cluster,
  { namespace = 'flux-system', name }: { namespace?: string; name: string },
  { sources, stamp }: FluxGateOptions,
): Promise<Gate> {
  const flux = new LiveFlux(cluster);
  const kustomization = await flux.lookup({ kind: 'Kustomization', namespace, name });
  if (!kustomization) throw new CheckError(`there is no Kustomization ${namespace}/${name}`);
  const { sourceRef, path, kubeConfig } = specOf(kustomization);
  if (kubeConfig) throw new CheckError('it deploys to another cluster, through kubeConfig, which is not read');

  const reference = referenceIn(kustomization, sourceRef);
  const artifact = await flux.artifact(reference);
  const folder = existing(folderIn(artifact, textOf(path) ?? '.'));
  return {
    subject: [`${namespace}/${name}`, artifact.revision?.replace(/(?<=:[\da-f]{7})[\da-f]+$/, '')]
      .filter(Boolean)
      .join(' at '),
    howToWaive: `commit it under "waivers:" in ${CONFIG_FILE}:`,
    folder,
    async check(extras, configFile) {
      const source = await flux.lookup(reference);
      const ignore = source && asString(specOf(source).ignore);
      const built = await renderKustomization(kustomization, folder, { sources, ignore, lookup: flux.lookup });
      const setting = { flux, sources, extras, lookup: lookupAfter(built.resources, flux) };
      const results = await checkChange(kustomization, built.resources, setting);

      const files = [...built.files, ...(configFile ? [relative(folder.root, configFile)] : [])];
      const notChecked = [
        ...built.missing.map((entry) => ({ ...entry, blocking: true })),
        ...(stamp ? gapsInStamp(stamp, folder.root, files) : []),
      ];
      return { ...joinResults([results, { notChecked }]), partial: true };
    },
  };
}

/** The gate holds no key, so for an encrypted object the live one stands in. */
function lookupAfter(built: readonly Resource[], flux: LiveFlux): Lookup {
  const byName = new Map(
    built.map((each) => [describeReference({ kind: each.kind, namespace: namespaceOf(each), name: each.name }), each]),
  );
  return async (reference) => {
    const coming = byName.get(describeReference(reference));
    return coming && !isSealed(coming) ? coming : ((await flux.lookup(reference)) ?? coming);
  };
}

function isSealed({ body }: Resource): boolean {
  return body.sops !== undefined;
}

/** The Kustomization's own objects, then what follows from its HelmReleases and from the objects that it prunes. */
async function checkChange(
  kustomization: Resource,
  built: readonly Resource[],
  setting: ReleaseSetting,
): Promise<Results> {
  const { cluster } = setting.flux;
  const target = `kustomization/${namespaceOf(kustomization)}/${kustomization.name}`;
  const namespace = textOf(specOf(kustomization).targetNamespace) ?? 'default';
  const inventory = inventoryOf(kustomization);
  const live = await readSurroundings(cluster, namespace, built, inventory);
  if (live.blindness) return joinResults([{ notChecked: [missingBaseline(live.blindness, target)] }]);

  const [applied, wanted] = [new Set(inventory.map(keyOf)), new Set(built.map(live.keyOf))];
  const sealed = new Set(built.filter(isSealed).map(live.keyOf));
  const deployed = live.objects.filter((object) => applied.has(keyOf(object)));
  const old = deployed
    .filter((each) => !sealed.has(keyOf(each)))
    .map((each) => appliedManifest(each, 'kustomize-controller'));
  const engine = kustomizationEngine(kustomization);
  const own = await checkUpgrade(
    {
      ...setting.extras,
      ...{ target, releaseName: kustomization.name, namespace, engine },
      old: inventory.length > 0 ? { kind: 'manifests', resources: old } : undefined,
      new: { kind: 'manifests', resources: built.filter((each) => !isSealed(each)) },
    },
    cluster,
  );

  const isActive = (object: Resource): boolean => specOf(object).suspend !== true;
  const releases = built.filter((object) => groupKindOf(object) === HELM_RELEASE && isActive(object));
  const pruned = deployed.filter(
    (each) => !wanted.has(keyOf(each)) && engineFor(engine, each, each).prune && isActive(each),
  );
  const consequences = await mapParallel([...releases, ...pruned], (object) =>
    (object.live ? checkDeletion(object, setting) : checkRelease(object, setting)).catch((error: unknown) => ({
      notChecked: [
        {
          what: describeResource(object),
          why: expectedOnly(error).message,
          target: releaseTarget(object),
          blocking: true,
        },
      ],
    })),
  );

  const { unknown, secrets } = joinDoubts(built.map(doubtsOf));
  const notChecked = [...unknown, ...built.flatMap(unseenIn)].map((entry) => ({ ...entry, target }));
  const all = joinResults([own, { notChecked, waivers: waiversOnPin(kustomization, '*') }, ...consequences]);
  return redactResults(all, { values: [{ secrets: [...secrets] }], resources: [] });
}

async function checkDeletion(live: Resource, setting: ReleaseSetting): Promise<Partial<Results>> {
  if (groupKindOf(live) === HELM_RELEASE) return checkUninstall(live, setting);
  return groupKindOf(live) === FLUX_KUSTOMIZATION && deletesItsInventory(live)
    ? checkChange(withPruning(live), [], setting)
    : {};
}

function deletesItsInventory(kustomization: Resource): boolean {
  const { deletionPolicy = 'MirrorPrune', prune } = specOf(kustomization);
  return deletionPolicy === 'MirrorPrune' ? prune === true : deletionPolicy !== 'Orphan';
}

function withPruning(kustomization: Resource): Resource {
  return withBody(kustomization, withValueAt(kustomization.body, ['spec', 'prune'], true));
}

function unseenIn(object: Resource): NotChecked[] {
  if (isSealed(object)) return [{ what: `changes to ${describeResource(object)}`, why: ENCRYPTED }];
  if (groupKindOf(object) !== FLUX_KUSTOMIZATION) return [];
  return [{ what: `what ${describeResource(object)} applies`, why: 'it needs a gate of its own' }];
}
