import { relative } from 'node:path';
import { readKustomization } from '../../declarations/flux/kustomization';
import { describeReference, namespaceOf } from '../../declarations/flux/references';
import { ignoreRulesOf } from '../../declarations/flux/sources';
import { existing, folderIn } from '../../gitops/artifact';
import { type Built, renderKustomization } from '../../gitops/flux/kustomization';
import { type Lookup, completeLookup } from '../../gitops/flux/lookup';
import { absentSource } from '../../gitops/flux/refusals';
import { engineFor } from '../../kubernetes/engine/settings';
import { type Results, joinResults } from '../../model/report';
import type { Resource, ResourceRef } from '../../model/resource';
import { isSealed } from '../../model/sops';
import { refusalRules } from '../../rules/gitops/refusals';
import { runRules } from '../../rules/run';
import type { Sources } from '../../sources/cache';
import type { Cluster } from '../../sources/cluster/client';
import { useHelmOfFlux } from '../../sources/helm/program';
import { CheckError } from '../../util/errors';
import { fluxAdvice } from '../advice';
import type { Gate } from '../gate';
import { describeChange } from '../message';
import { checkChange, isTakenOver } from './change';
import { LiveFlux, assertLocal, inventoryOf } from './live';
import { chartFilesOf, gapsInStamp } from './stamp';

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
  assertLocal(kustomization);

  const { sourceRef: reference, path, dependsOn } = readKustomization(kustomization);
  const artifact = await flux.artifact(reference);
  const folder = existing(folderIn(artifact, path));
  const awaitedFolders = async (): Promise<string[]> =>
    (await Promise.all(dependsOn.map(flux.lookup)))
      .flatMap((awaited) => (awaited ? [readKustomization(awaited)] : []))
      .filter(({ sourceRef }) => describeReference(sourceRef) === describeReference(reference))
      .map((awaited) => folderIn(artifact, awaited.path).path);
  return {
    subject: describeChange(`${namespace}/${name}`, artifact.revision),
    advice: fluxAdvice(folder),
    folder,
    async check(extras, configFile) {
      const ignore = ignoreRulesOf(await flux.lookup(reference));
      const [behaviour, apis] = await Promise.all([flux.behaviour(extras.knowledge), cluster.apis()]);
      useHelmOfFlux(behaviour.helm);
      const context = { sources, ignore, apis, flux: behaviour, lookup: completeLookup(flux.lookup) };
      const built = await renderKustomization(kustomization, folder, context);
      const setting = { flux, behaviour, sources, extras, lookup: lookupAfter(kustomization, built.resources, flux) };
      const results = await checkChange(kustomization, built.resources, setting);

      const files = [
        ...built.files,
        ...chartFilesOf(built.resources, reference, folder.root),
        ...(configFile ? [relative(folder.root, configFile)] : []),
      ];
      const notChecked = [
        ...built.missing.map((entry) => ({ ...entry, limit: undefined })),
        ...(stamp ? gapsInStamp({ mount: stamp, root: folder.root, awaited: await awaitedFolders() }, files) : []),
      ];
      return { ...joinResults([results, { notChecked }, checkBuild(kustomization, built)]), partial: true };
    },
  };
}

/** What fails the Kustomization before it applies anything. */
function checkBuild(kustomization: Resource, { refusals, absent }: Built): Partial<Results> {
  // One dependency is the gate itself.
  const doubt =
    readKustomization(kustomization).dependsOn.length > 1 ? 'A Kustomization in dependsOn may bring it.' : undefined;
  const all = [...refusals, ...absent.map((reference) => absentSource(kustomization, reference, doubt))];
  return runRules(refusalRules, { refusals: all }, `kustomization/${namespaceOf(kustomization)}/${kustomization.name}`);
}

/** Finds objects as the change leaves them. The gate holds no key, so for an encrypted object the live one stands in. */
function lookupAfter(kustomization: Resource, built: readonly Resource[], flux: LiveFlux): Lookup {
  const nameOf = (object: ResourceRef): string =>
    describeReference({ kind: object.kind, namespace: namespaceOf(object), name: object.name });
  const byName = new Map(built.map((object) => [nameOf(object), object]));
  const applied = new Set(inventoryOf(kustomization).map(nameOf));
  const isPruned = (live: Resource): boolean =>
    applied.has(nameOf(live)) &&
    !isTakenOver(live, kustomization) &&
    engineFor(readKustomization(kustomization).engine, live, live).prune;
  return completeLookup(async (reference) => {
    const coming = byName.get(describeReference(reference));
    if (coming && !isSealed(coming)) return coming;
    const live = await flux.lookup(reference);
    return live && (coming || !isPruned(live)) ? live : coming;
  });
}
