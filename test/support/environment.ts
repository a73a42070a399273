// Runs before each test file: the real programs go on PATH, and the developer's own settings out of reach.
import { afterAll } from 'vitest';
import { pathWithTools } from '../../scripts/tools.mjs';
import { removeTemporaryFolders, temporaryFolder } from './files';

const home = temporaryFolder();
for (const name of Object.keys(process.env)) {
  if (/^(HELM_|KUBE|ARGOCD_|HERMES_CHECK_|GITHUB_|NO_COLOR$|FORCE_COLOR$)/.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  PATH: pathWithTools(),
  KUBECONFIG: `${home}/no-kubeconfig`,
  KUBECACHEDIR: `${home}/kube-cache`,
  XDG_CACHE_HOME: `${home}/cache`,
  XDG_CONFIG_HOME: `${home}/config`,
  XDG_DATA_HOME: `${home}/data`,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
});

afterAll(removeTemporaryFolders);
