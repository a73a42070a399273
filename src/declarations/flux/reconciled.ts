import type { Engine } from '../../model/engine';
import { type Resource, groupOf } from '../../model/resource';
import { type Json, type JsonObject, asObject, objectsIn } from '../../util/json';
import { specOf, textOf } from '../fields';
import { type WrittenReference, namespaceOf, referenceAt, referencesAt } from './references';

/** What a HelmRelease and a Kustomization have in common. */
export interface Reconciled {
  /** Objects of the same kind that must be ready first. */
  readonly dependsOn: readonly WrittenReference[];
  /** The controller neither applies nor deletes anything for it. */
  readonly suspended: boolean;
  /** The Secret or ConfigMap that leads to another cluster, if the objects go there. */
  readonly kubeConfig?: WrittenReference;
  readonly serviceAccountName?: string;
  readonly timeout?: string;
  /** Labels and annotations for each object. */
  readonly commonMetadata: JsonObject;
  /** The labels by which the controller knows its objects. */
  readonly ownerLabels: JsonObject;
}

export function readReconciled(resource: Resource): Reconciled {
  const { suspend, kubeConfig, serviceAccountName, timeout, commonMetadata } = specOf(resource);
  const [group, namespace] = [groupOf(resource.apiVersion), namespaceOf(resource)];
  const [field, kind] = asObject(kubeConfig).secretRef ? ['secretRef', 'Secret'] : ['configMapRef', 'ConfigMap'];
  return {
    dependsOn: referencesAt(resource, ['spec', 'dependsOn'], { kind: resource.kind }),
    suspended: suspend === true,
    kubeConfig: kubeConfig ? referenceAt(resource, ['spec', 'kubeConfig', field], { kind, namespace }) : undefined,
    serviceAccountName: textOf(serviceAccountName),
    timeout: textOf(timeout),
    commonMetadata: asObject(commonMetadata),
    ownerLabels: { [`${group}/name`]: resource.name, [`${group}/namespace`]: namespace },
  };
}

/** Patches that are written in place. A controller takes no others. */
export function inlinePatches(patches: Json | undefined): JsonObject[] {
  return objectsIn(patches).map(({ patch, target, options }) => ({ patch, target, options }));
}

/** The account that the controller acts as. In another cluster, the roles in sight say nothing of it. */
export function accountOf(resource: Resource): Engine['account'] {
  const { serviceAccountName: name, kubeConfig } = readReconciled(resource);
  return name && !kubeConfig ? { namespace: namespaceOf(resource), name } : undefined;
}
