// What the objects of a cluster need to exist, by name.
import { isControllerKind } from '../../declarations/crds';
import { readApplication } from '../../declarations/argocd/application';
import { readHelmRelease } from '../../declarations/flux/helm-release';
import { readKustomization } from '../../declarations/flux/kustomization';
import { type WrittenReference, referenceAt } from '../../declarations/flux/references';
import { APPLICATION, FLUX_KUSTOMIZATION, HELM_RELEASE } from '../../declarations/kinds';
import { type Resource, groupKindOf, isCrd } from '../../model/resource';
import { isDefined, uniqueBy } from '../../util/collections';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import { isPlaceholder } from '../placeholders';
import { type Reference, referencesOf } from '../references';
import type { Applied, ClusterIndex, Owner } from './cluster-index';

export interface Need extends Applied {
  readonly reference: Reference;
  /** Flux or Argo CD goes no further without it. Otherwise the object is applied, and does not work. */
  readonly stopsController: boolean;
}

/** The fields by which Flux's other kinds name an object, with the kind that some imply. */
const FLUX_FIELDS: readonly (readonly [string, string?])[] = [
  ['sourceRef'],
  ['secretRef', 'Secret'],
  ['certSecretRef', 'Secret'],
  ['proxySecretRef', 'Secret'],
  ['providerRef', 'Provider'],
  ['imageRepositoryRef', 'ImageRepository'],
];

export const needsOf = memoize(({ applied, owners }: ClusterIndex): Need[] =>
  [...applied.flatMap(needsOfObject), ...owners.flatMap(namespacesOf)]
    .filter(({ reference: { target, optional } }) => !optional && target.kind && target.name)
    .filter(({ reference: { target } }) => ![target.name, target.namespace].some(isUnknown)),
);

export function isUnknown(text: string | undefined): boolean {
  return isPlaceholder(text) || text?.includes('${') === true;
}

function needsOfObject(entry: Applied): Need[] {
  const { object } = entry;
  if (isCrd(object)) return [];
  const stopsController = isControllerKind(object);
  // A StatefulSet runs without the Service that it names.
  const references = stopsController
    ? controllerReferences(object)
    : referencesOf(object).filter(({ path }) => path.at(-1) !== 'serviceName' || object.kind !== 'StatefulSet');
  return references.map((reference) => ({ ...entry, reference, stopsController }));
}

/** A Flux Kustomization makes no namespace for its objects. */
function namespacesOf(owner: Owner): Need[] {
  if (!owner.declaration || groupKindOf(owner.declaration) !== FLUX_KUSTOMIZATION) return [];
  return uniqueBy(owner.objects, ({ namespace }) => namespace).map((object) => ({
    object,
    owner,
    target: owner.target,
    reference: { path: ['metadata', 'namespace'], target: { kind: 'Namespace', name: object.namespace ?? '' } },
    stopsController: true,
  }));
}

function controllerReferences(object: Resource): Reference[] {
  if (groupKindOf(object) === APPLICATION) {
    const { project } = readApplication(object);
    // Argo CD makes `default` itself.
    return project === 'default' ? [] : [{ path: ['spec', 'project'], target: { kind: 'AppProject', name: project } }];
  }
  return fluxReferences(object)
    .filter(isDefined)
    .map(({ path, kind, namespace, name, optional, valuesKey }) => ({
      path,
      target: { kind, name, namespace: object.namespace ? namespace : undefined },
      keys: valuesKey ? [valuesKey] : [],
      optional,
    }));
}

type FluxReference = WrittenReference & { readonly optional?: boolean; readonly valuesKey?: string };

function fluxReferences(object: Resource): (FluxReference | undefined)[] {
  const at = (path: string[], kind?: string): WrittenReference | undefined =>
    valueAt(object.body, path) ? referenceAt(object, path, kind ? { kind } : {}) : undefined;
  if (groupKindOf(object) === HELM_RELEASE) {
    const { chart, chartRef, valuesFrom, kubeConfig } = readHelmRelease(object);
    return [chart?.sourceRef, chartRef, kubeConfig, ...valuesFrom];
  }
  if (groupKindOf(object) === FLUX_KUSTOMIZATION) {
    const { sourceRef, postBuild, kubeConfig, waits, healthChecks } = readKustomization(object);
    const checked = waits || kubeConfig ? [] : healthChecks;
    const key = at(['spec', 'decryption', 'secretRef'], 'Secret');
    return [sourceRef, kubeConfig, key, ...postBuild.substituteFrom, ...checked];
  }
  return FLUX_FIELDS.map(([field, kind]) => at(['spec', field], kind));
}
