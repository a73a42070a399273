import { type ResourceRef, groupKindOf, groupOf } from '../model/resource';

export const FLUX_KUSTOMIZATION = 'Kustomization.kustomize.toolkit.fluxcd.io';
export const FLUX_INSTANCE = 'FluxInstance.fluxcd.controlplane.io';
export const HELM_RELEASE = 'HelmRelease.helm.toolkit.fluxcd.io';
export const APPLICATION = 'Application.argoproj.io';
export const APPLICATION_SET = 'ApplicationSet.argoproj.io';

const DECLARING = [FLUX_KUSTOMIZATION, FLUX_INSTANCE, HELM_RELEASE, APPLICATION, APPLICATION_SET];

/** Text that may hold an object which declares a deployable. */
export const MAY_DECLARE =
  /(?:kustomize|helm)\.toolkit\.fluxcd\.io\/v|fluxcd\.controlplane\.io\/v|kind"?: *["']?Application(?:Set)?\b/;

export function declaresDeployable(ref: ResourceRef): boolean {
  return DECLARING.includes(groupKindOf(ref));
}

export function isFluxSource({ apiVersion }: ResourceRef): boolean {
  return groupOf(apiVersion) === 'source.toolkit.fluxcd.io';
}

/** An object that tells a controller what to apply. Its effect is checked, as a target of its own. */
export function isGitOpsObject(ref: ResourceRef): boolean {
  return declaresDeployable(ref) || isFluxSource(ref);
}
