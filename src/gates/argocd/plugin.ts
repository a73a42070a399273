// The two jobs of the config-management plugin: to render the source in hand, and to check it.
import { join } from 'node:path';
import { readApplication } from '../../declarations/argocd/application';
import { type ArgoSource, isRendered } from '../../declarations/argocd/source';
import { textOf } from '../../declarations/fields';
import type { Resource } from '../../model/resource';
import type { Sources } from '../../sources/cache';
import { connectToCluster } from '../../sources/cluster/client';
import { exists } from '../../sources/files';
import { exportRevision, findCommit } from '../../sources/git';
import { chartNameOf } from '../../sources/helm/dependencies';
import { LoginMissing } from '../../sources/helm/logins';
import type { Tree } from '../../sources/tree';
import { repositoryId } from '../../util/address';
import { CheckError, NotGiven, badInputOnly, expectedOnly } from '../../util/errors';
import type { Outcome } from '../../verdict/verdict';
import type { Extras } from '../gate';
import { type PinnedSource, deployedSources, findApplication } from './application';
import type { Sync } from './baseline';
import { checkSync, withoutBaseline } from './check';
import { type Home, openDestination } from './destination';
import type { Invocation } from './invocation';
import { type Rendered, manifestsOf, renderSource, renderSources } from './render';

export interface PluginSetting
  extends Partial<Pick<Home, 'argoNamespace' | 'destinations'>>, Pick<Sync, 'passesWithoutBaseline'> {
  readonly sources: Sources;
}

/** The manifests as Argo CD's own tools would give them. */
export async function generateManifests(invocation: Invocation, sources: Sources): Promise<string> {
  const { source, folder, app, capabilities } = invocation;
  return manifestsOf(await renderSource(source, folder, { app, capabilities, sources, asWritten: true }));
}

export async function checkInvocation(
  invocation: Invocation,
  setting: PluginSetting,
  extras: Extras,
): Promise<Outcome> {
  const { source, folder, app, capabilities, instanceName } = invocation;
  const [next, deployment] = await Promise.all([
    renderSource(source, folder, { app, capabilities, sources: setting.sources }),
    readDeployment(invocation, setting).catch(expectedOnly),
  ]);
  const { passesWithoutBaseline } = setting;
  if (deployment instanceof CheckError) return withoutBaseline(app.name, deployment, passesWithoutBaseline);
  return checkSync(app.name, { ...deployment, instanceName, next, passesWithoutBaseline }, extras);
}

async function readDeployment(
  invocation: Invocation,
  setting: PluginSetting,
): Promise<Omit<Sync, 'instanceName' | 'next'>> {
  const { instanceName, app } = invocation;
  const cluster = await connectToCluster();
  const { application, argoNamespace } = await findApplication(
    cluster,
    instanceName,
    app.project,
    setting.argoNamespace,
  );
  // The destination of an app that is being created is unknown. If it was here before, its objects are found.
  if (!application) return { whole: true, destination: cluster };

  const whole = readApplication(application).sources.filter(isRendered).length <= 1;
  const [synced, destination] = await Promise.all([
    renderLastSync(application, whole, invocation, setting.sources).catch(expectedOnly),
    openDestination(application, { ...setting, cluster, argoNamespace }).catch(expectedOnly),
  ]);
  return { application, whole, synced, destination };
}

/** Argo CD runs the plugin once for each of an app's sources, so of several only the matching one is rendered. */
async function renderLastSync(
  application: Resource,
  whole: boolean,
  invocation: Invocation,
  sources: Sources,
): Promise<Rendered | undefined> {
  const all = deployedSources(application);
  if (all.length === 0) return undefined;
  const wanted = whole ? all : all.filter((source) => isRendered(source) && isSameSource(source, invocation));
  if (!whole && wanted.length !== 1) throw new NotGiven('no single one of its sources matches this one');
  const { app, capabilities } = invocation;
  return renderSources(wanted, all, {
    app,
    capabilities,
    sources,
    atHand: (source) => filesAtHand(source, invocation),
  }).catch((error: unknown) => {
    const failure = badInputOnly(error);
    // The plugin gets no credentials, so it is no fault that it cannot have what lies outside its copy of the repo.
    const isOutOfReach = failure instanceof LoginMissing || wanted.some((source) => needsGitServer(source, invocation));
    throw isOutOfReach ? new NotGiven(failure.message) : failure;
  });
}

function needsGitServer(source: PinnedSource, { source: own, folder, fromGit }: Invocation): boolean {
  const [was = '', is = ''] = [source, own].map(({ value }) => textOf(value.repoURL));
  if (source.value.chart || was.startsWith('oci://')) return false;
  const hasHistory = fromGit && exists(join(folder.root, '.git'));
  return !hasHistory || repositoryId(was) !== repositoryId(is);
}

function isSameSource({ value }: ArgoSource, { source, folder }: Invocation): boolean {
  const [was, is] = [value, source.value].map(({ repoURL }) => repositoryId(textOf(repoURL) ?? ''));
  if (was !== is) return false;
  return value.chart ? value.chart === chartNameOf(folder).chart : textOf(value.path) === textOf(source.value.path);
}

/** The plugin gets no credentials for the source, but its copy of a git repo comes with the history. */
async function filesAtHand(source: PinnedSource, invocation: Invocation): Promise<Tree | undefined> {
  const { folder, fromGit } = invocation;
  const { revision = '' } = source;
  const hasHistory = fromGit && exists(join(folder.root, '.git'));
  if (revision === invocation.revision && isSameSource(source, invocation) && (hasHistory || !fromGit))
    return folder.tree;
  if (!hasHistory || !/^[\da-f]{40,64}$/.test(revision) || !(await findCommit(folder.root, revision))) return undefined;
  return { root: await exportRevision(folder.root, revision), label: '' };
}
