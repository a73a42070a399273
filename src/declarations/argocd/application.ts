import { type Engine, engineOf } from '../../model/engine';
import type { Resource } from '../../model/resource';
import type { Written } from '../../model/written';
import { type JsonObject, asObject, isObject, objectsIn, stringsIn } from '../../util/json';
import { type Location, originBelow } from '../../util/location';
import { type FieldPath, valueAt } from '../../util/path';
import { locationOf, originAt, specOf, textOf } from '../fields';

/** What of an Application a render depends on, besides the source. */
export interface AppIdentity {
  readonly name: string;
  /** The destination's namespace. */
  readonly namespace: string;
  readonly project?: string;
  /** What the source's `targetRevision` came to, where that is known. */
  readonly revision?: string;
}

/** One of an Application's sources. */
export interface ArgoSource extends Written {
  /** Where a field of it gets its value, when that may be in a patch. */
  readonly locationOf?: (field: string) => Location;
}

export const FINALIZER = 'resources-finalizer.argocd.argoproj.io';

export function identityOf(application: Resource): AppIdentity {
  const { destination, project } = specOf(application);
  return {
    name: application.name,
    namespace: textOf(asObject(destination).namespace) ?? 'default',
    project: textOf(project),
  };
}

/** The hydrator's dry source beats `sources`, which beats `source`. */
export function sourcesOf(application: Resource): ArgoSource[] {
  const { source, sources, sourceHydrator } = specOf(application);
  const at = (value: JsonObject, path: FieldPath): ArgoSource => ({
    value,
    origin: originBelow(originAt(application, path), path),
    locationOf: (field) => locationOf(application, [...path, field]),
  });
  const { drySource } = asObject(sourceHydrator);
  if (isObject(drySource)) return [at(drySource, ['spec', 'sourceHydrator', 'drySource'])];
  const several = objectsIn(sources).map((value, index) => at(value, ['spec', 'sources', index]));
  return several.length > 0 || !isObject(source) ? several : [at(source, ['spec', 'source'])];
}

export function syncOptionsOf(application: Resource): string[] {
  return stringsIn(valueAt(application.body, 'spec.syncPolicy.syncOptions'));
}

/** Only an automated sync is known to prune: whoever starts a manual one decides then. Force=true counts only on an object. */
export function applicationEngine(application: Resource): Engine {
  const options = syncOptionsOf(application);
  const { prune, enabled } = asObject(valueAt(application.body, 'spec.syncPolicy.automated'));
  return engineOf('argocd', {
    serverSide: options.includes('ServerSideApply=true'),
    replace: options.includes('Replace=true'),
    prune: prune === true && enabled !== false && !options.includes('Prune=false'),
  });
}

/** Whether deleting the Application deletes its objects. */
export function deletesItsObjects(application: Resource): boolean {
  const finalizers = stringsIn(valueAt(application.body, 'metadata.finalizers'));
  return finalizers.some((each) => each.startsWith(FINALIZER)) && !syncOptionsOf(application).includes('Delete=false');
}

/** Expands Argo CD's build environment in a parameter or a path. An unknown name gives nothing, and `$$` gives `$`. */
export function expandEnvironment(text: string, app: AppIdentity, source: JsonObject): string {
  const revision = textOf(source.targetRevision) ?? 'HEAD';
  const resolved = app.revision ?? revision;
  const environment = new Map([
    ['$', '$'],
    ['ARGOCD_APP_NAME', app.name],
    ['ARGOCD_APP_NAMESPACE', app.namespace],
    ['ARGOCD_APP_PROJECT_NAME', app.project],
    ['ARGOCD_APP_SOURCE_PATH', textOf(source.path)],
    ['ARGOCD_APP_SOURCE_REPO_URL', textOf(source.repoURL)],
    ['ARGOCD_APP_SOURCE_TARGET_REVISION', revision],
    ['ARGOCD_APP_REVISION', resolved],
    ['ARGOCD_APP_REVISION_SHORT', resolved.slice(0, 7)],
    ['ARGOCD_APP_REVISION_SHORT_8', resolved.slice(0, 8)],
  ]);
  return text.replace(
    /\$(?:\{(\w+)\}|(\w+|\$))/g,
    (_, braced?: string, bare?: string) => environment.get(braced ?? bare ?? '') ?? '',
  );
}
