import type { Engine } from '../../model/engine';
import { type Resource, annotationOf } from '../../model/resource';
import type { Release } from '../../model/upgrade';

export type SortedObjects = Pick<Release, 'resources' | 'hooks' | 'crds'>;

/** Tells the objects that the engine tracks from those that it runs as hooks. */
export function sortObjects(objects: readonly Resource[], engine: Engine): SortedObjects {
  return {
    resources: objects.filter((object) => !isHook(object, engine)),
    hooks: objects.filter((object) => isHook(object, engine)),
    crds: [],
  };
}

function isHook(object: Resource, engine: Engine): boolean {
  const helmHook = annotationOf(object, 'helm.sh/hook');
  if (engine.name !== 'argocd') return engine.helmRelease && helmHook !== undefined;
  // Argo CD applies what Helm 2 called a crd-install hook like any other object.
  return annotationOf(object, 'argocd.argoproj.io/hook') !== undefined || (helmHook ?? 'crd-install') !== 'crd-install';
}
