import type { JsonObject } from '../../util/json';
import { textOf } from '../fields';

/** What of an Application a render depends on, besides the source. */
export interface AppIdentity {
  readonly name: string;
  /** The destination's namespace. */
  readonly namespace: string;
  readonly project?: string;
  /** What the source's `targetRevision` came to, where that is known. */
  readonly revision?: string;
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
