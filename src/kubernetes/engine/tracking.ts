import { groupBy } from '../../model/collections';
import type { Engine } from '../../model/engine';
import { type Resource, annotationOf } from '../../model/resource';
import type { Release } from '../../model/upgrade';
import { isFromCrdsFolder } from '../../yaml/rendered';

export type SortedObjects = Pick<Release, 'resources' | 'hooks' | 'crds'>;

/** Sorts objects by how the engine treats them. Only a chart's output has a `crds/` folder that means anything. */
export function sortObjects(objects: readonly Resource[], engine: Engine, fromChart: boolean): SortedObjects {
  const sorted = groupBy(objects, (object) => {
    if (fromChart && engine.helmRelease && isFromCrdsFolder(object)) return 'crds';
    return isHook(object, engine) ? 'hooks' : 'resources';
  });
  return { resources: sorted.get('resources') ?? [], hooks: sorted.get('hooks') ?? [], crds: sorted.get('crds') ?? [] };
}

function isHook(object: Resource, engine: Engine): boolean {
  const helmHook = annotationOf(object, 'helm.sh/hook');
  if (engine.name !== 'argocd') return engine.helmRelease && helmHook !== undefined;
  // Argo CD applies what Helm 2 called a crd-install hook like any other object.
  return annotationOf(object, 'argocd.argoproj.io/hook') !== undefined || (helmHook ?? 'crd-install') !== 'crd-install';
}
