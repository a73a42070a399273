import { relative } from 'node:path';
import { readKustomization } from '../../declarations/flux/kustomization';
import { describeReference, namespaceOf } from '../../declarations/flux/references';
import { ignoreRulesOf } from '../../declarations/flux/sources';
import { existing, folderIn } from '../../gitops/artifact';
import { renderKustomization } from '../../gitops/flux/kustomization';
import type { Lookup } from '../../gitops/flux/lookup';
import { joinResults } from '../../model/report';
import type { Resource } from '../../model/resource';
import { isSealed } from '../../model/sops';
import type { Sources } from '../../sources/cache';
import type { Cluster } from '../../sources/cluster/client';
import { CheckError } from '../../util/errors';
import { fluxAdvice } from '../advice';
import type { Gate } from '../gate';
import { describeChange } from '../message';
import { checkChange } from './change';
import { LiveFlux, assertLocal } from './live';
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
      const built = await renderKustomization(kustomization, folder, { sources, ignore, lookup: flux.lookup });
      const setting = { flux, sources, extras, lookup: lookupAfter(built.resources, flux) };
      const results = await checkChange(kustomization, built.resources, setting);

      const files = [...built.files, ...(configFile ? [relative(folder.root, configFile)] : [])];
      const notChecked = [
        ...built.missing.map((entry) => ({ ...entry, limit: undefined })),
        ...(stamp ? gapsInStamp({ mount: stamp, root: folder.root, awaited: await awaitedFolders() }, files) : []),
      ];
      return { ...joinResults([results, { notChecked }]), partial: true };
    },
  };
}

/** The gate holds no key, so for an encrypted object the live one stands in. */
function lookupAfter(built: readonly Resource[], flux: LiveFlux): Lookup {
  const nameOf = (object: Resource): string =>
    describeReference({ kind: object.kind, namespace: namespaceOf(object), name: object.name });
  const byName = new Map(built.map((object) => [nameOf(object), object]));
  return async (reference) => {
    const coming = byName.get(describeReference(reference));
    return coming && !isSealed(coming) ? coming : ((await flux.lookup(reference)) ?? coming);
  };
}
