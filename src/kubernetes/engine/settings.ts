import type { Engine } from '../../model/engine';
import { type Resource, annotationOf, isCrd, labelOf } from '../../model/resource';

/**
 * The engine with one object's own annotations applied. `prune` says whether the engine would delete the object once it
 * is dropped from the manifests; Helm's `keep` policy is not counted.
 */
export function engineFor(engine: Engine, resource: Resource, live?: Resource): Engine {
  if (engine.name === 'argocd') return argoEngineFor(engine, resource, live);
  if (engine.name === 'flux' && !engine.helmRelease) return kustomizationEngineFor(engine, resource, live);
  return engine;
}

/** Whether a Flux Kustomization never writes to the object once it exists. */
export function isLeftAlone(engine: Engine, resource: Resource, live?: Resource): boolean {
  if (engine.name !== 'flux' || engine.helmRelease) return false;
  return isUnmanaged(resource, live) || hasFluxMark(resource, 'ssa', 'ifnotpresent');
}

function argoEngineFor(engine: Engine, resource: Resource, live?: Resource): Engine {
  const written = syncOptionsOn(resource);
  const writtenOrLive = new Set([...written, ...syncOptionsOn(live)]);
  const serverSide =
    !written.has('ServerSideApply=false') && (engine.serverSide || written.has('ServerSideApply=true'));
  // Argo CD puts no tracking annotation on a CRD, so it never finds one to prune.
  const prunable = !isCrd(resource) && !isExemptFrom('Prune', engine, live ?? resource);
  return {
    ...engine,
    serverSide,
    replace: engine.replace || writtenOrLive.has('Replace=true'),
    recreate: engine.recreate || writtenOrLive.has('Force=true'),
    prune: engine.prune && prunable,
  };
}

/** Whether Argo CD leaves an object when it prunes, or deletes its Application. The object's own option beats the app's. */
export function isExemptFrom(action: 'Prune' | 'Delete', { syncDefaults = [] }: Engine, resource: Resource): boolean {
  return (
    [...syncOptionsOn(resource), ...syncDefaults].find((option) => option.startsWith(`${action}=`)) ===
    `${action}=false`
  );
}

/** The options in an object's own Argo CD annotation. */
export function syncOptionsOn(resource: Resource | undefined): Set<string> {
  const options = resource && annotationOf(resource, 'argocd.argoproj.io/sync-options');
  return new Set(options?.split(',').map((option) => option.trim()));
}

function kustomizationEngineFor(engine: Engine, resource: Resource, live?: Resource): Engine {
  const forced = hasFluxMark(resource, 'force', 'enabled') || hasFluxMark(live, 'force', 'enabled');
  const kept = hasFluxMark(live ?? resource, 'prune', 'disabled') || isUnmanaged(resource, live);
  return { ...engine, recreate: engine.recreate || forced, prune: engine.prune && !kept };
}

function isUnmanaged(resource: Resource, live?: Resource): boolean {
  return [resource, live].some(
    (object) => hasFluxMark(object, 'reconcile', 'disabled') || hasFluxMark(object, 'ssa', 'ignore'),
  );
}

/** Flux takes these as labels or as annotations, in any case. */
function hasFluxMark(resource: Resource | undefined, mark: string, value: string): boolean {
  if (!resource) return false;
  const key = `kustomize.toolkit.fluxcd.io/${mark}`;
  return [annotationOf(resource, key), labelOf(resource, key)].some((found) => found?.toLowerCase() === value);
}
