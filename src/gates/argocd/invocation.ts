// What Argo CD tells a plugin about the source that it is to render.
import { basename, dirname } from 'node:path';
import type { AppIdentity } from '../../declarations/argocd/environment';
import { PLUGIN_NAME } from '../../declarations/argocd/plugin';
import type { ArgoSource } from '../../declarations/argocd/source';
import type { Folder } from '../../gitops/artifact';
import { CheckError } from '../../util/errors';
import type { Json } from '../../util/json';
import type { Capabilities } from './render';

export interface Invocation {
  /** The app's name, after `NAMESPACE_` for an app outside Argo CD's own namespace. */
  readonly instanceName: string;
  readonly app: AppIdentity;
  /** With `.argocd-source.yaml` merged in already. */
  readonly source: ArgoSource;
  readonly revision: string;
  /** Anything else is an archive that its publisher made: a `.git` or a config file in it is not the team's. */
  readonly fromGit: boolean;
  readonly folder: Folder;
  readonly capabilities: Capabilities;
}

const ENV_PREFIX = 'ARGOCD_ENV_';

export function readInvocation(env: NodeJS.ProcessEnv, workingFolder: string): Invocation {
  const { ARGOCD_APP_NAME: instanceName, ARGOCD_APP_REVISION: revision = '', ARGOCD_APP_SOURCE_PATH: path = '' } = env;
  if (!instanceName) throw new CheckError('ARGOCD_APP_NAME is not set; Argo CD runs this command, as a plugin');
  const repoURL = env.ARGOCD_APP_SOURCE_REPO_URL ?? '';
  const fromGit = /^[\da-f]{40,64}$/.test(revision) && !repoURL.startsWith('oci://');
  const root = topOfCopy(workingFolder, path);
  const plugin = { name: PLUGIN_NAME, parameters: parametersIn(env), env: variablesIn(env) };
  return {
    instanceName,
    app: {
      name: instanceName.slice(instanceName.indexOf('_') + 1),
      namespace: env.ARGOCD_APP_NAMESPACE || 'default',
      project: env.ARGOCD_APP_PROJECT_NAME,
      revision,
    },
    source: {
      value: { repoURL, path, targetRevision: env.ARGOCD_APP_SOURCE_TARGET_REVISION, plugin },
      origin: { file: `Application ${instanceName.replace('_', '/')}` },
    },
    revision,
    fromGit,
    folder: { tree: { root, label: '' }, root, path: workingFolder, packaged: !fromGit && path === '' },
    capabilities: {
      kubeVersion: env.KUBE_VERSION || undefined,
      apiVersions: (env.KUBE_API_VERSIONS ?? '').split(',').filter(Boolean),
    },
  };
}

/** Argo CD may copy only the lower part of a repo, so this climbs just as far as the folders match the app's path. */
function topOfCopy(folder: string, path: string): string {
  let top = folder;
  for (const step of path.split('/').toReversed()) {
    if (step === '' || step === '.') continue;
    if (basename(top) !== step) break;
    top = dirname(top);
  }
  return top;
}

function parametersIn({ ARGOCD_APP_PARAMETERS: text }: NodeJS.ProcessEnv): Json {
  try {
    return JSON.parse(text || 'null') as Json;
  } catch {
    throw new CheckError('ARGOCD_APP_PARAMETERS is not JSON');
  }
}

/** `plugin.env` as it would be written. Argo CD has expanded it, so what is left of `$` is escaped again. */
function variablesIn(env: NodeJS.ProcessEnv): Json {
  return Object.entries(env)
    .filter(([name]) => name.startsWith(ENV_PREFIX))
    .map(([name, value = '']) => ({ name: name.slice(ENV_PREFIX.length), value: value.replaceAll('$', () => '$$') }));
}
