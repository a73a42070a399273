// A helmfile as deployables: one for each of its environments, and below that one for each release.
import { HELMFILE, type HelmfileRelease, releasesOfState } from '../../declarations/helmfile';
import { engineOf } from '../../model/engine';
import type { NotChecked } from '../../model/finding';
import type { Resource } from '../../model/resource';
import { helmInUse } from '../../sources/helm/program';
import { type HelmfileTarget, runHelmfile } from '../../sources/helmfile';
import { mapParallel } from '../../sources/parallel';
import { nameIn } from '../../sources/tree';
import { unique } from '../../util/collections';
import { asObject } from '../../util/json';
import { lazy } from '../../util/memoize';
import type { Deployable, DeployableContent } from '../deployable';
import { builtContent, failedContent } from '../deployable-content';
import type { Repo } from '../repo';
import type { Survey } from '../survey';
import { type Helmfile, digestOf, environmentsIn, findHelmfiles, partsOf } from './find';
import { identityOf, releaseDeployable } from './release';
import { type State, statesIn } from './states';

const DEFAULT = 'default';

export async function helmfileDeployables(repo: Repo, { paths, files }: Survey): Promise<Deployable[]> {
  const helmfiles = findHelmfiles(repo.tree, paths);
  if (repo.runsHelmfile) return (await mapParallel(helmfiles, (helmfile) => evaluated(repo, helmfile))).flat();
  const hasController = files.some(({ mayDeclare }) => mayDeclare);
  return helmfiles.map((helmfile) => unevaluated(repo, helmfile, hasController));
}

/** One that only bootstraps a cluster for Flux or Argo CD is not applied by a merge, so a change to it blocks nothing. */
function unevaluated(repo: Repo, helmfile: Helmfile, hasController: boolean): Deployable {
  const name = nameIn(repo.tree, helmfile.path);
  const isBootstrap = hasController && /bootstrap/i.test(name);
  const unread: NotChecked = {
    what: `the releases of ${name}`,
    why: "a helmfile can run the repo's commands, so it is only evaluated with --helmfile",
    limit: isBootstrap ? 'not-given' : undefined,
  };
  const inputs = lazy(() => digestOf(repo.tree, isBootstrap ? helmfile.states : helmfile.reach));
  return environmentDeployable(repo, helmfile, DEFAULT, { ...builtContent([], []), inputs, unread });
}

async function evaluated(repo: Repo, helmfile: Helmfile): Promise<Deployable[]> {
  const parts = partsOf(helmfile);
  const environments = new Set(parts.flatMap(environmentsIn));
  const isDefaultMeant = environments.size === 0 || environments.has(DEFAULT);
  // A part that knows no environment is skipped in every one but the default.
  const isPlain = (text: string): boolean => /^releases:/m.test(text) && !/^(?:environments|bases):/m.test(text);
  if (isDefaultMeant || parts.some(isPlain)) environments.add(DEFAULT);

  const deployables: Deployable[] = [];
  for (const environment of environments) {
    const target = { path: helmfile.path, environment };
    const { output, failure } = await runHelmfile(target, ['build', '--embed-values']);
    const all = statesIn(output, helmfile.path);
    const named = all.flatMap(({ value }) => Object.keys(asObject(value.environments)));
    for (const name of named) environments.add(name);
    const isMeant = environment !== DEFAULT || named.includes(DEFAULT) || (isDefaultMeant && named.length === 0);
    if (failure && isMeant) {
      const content = failedContent(failure, () => digestOf(repo.tree, helmfile.reach));
      deployables.push(environmentDeployable(repo, helmfile, environment, content));
    } else {
      const states = all.filter(({ value }) => isMeant || !value.environments);
      deployables.push(...(await deployablesOf(repo, helmfile, target, states)));
    }
  }
  return deployables;
}

async function deployablesOf(
  repo: Repo,
  helmfile: Helmfile,
  target: HelmfileTarget,
  states: readonly State[],
): Promise<Deployable[]> {
  const releases = states.flatMap((state) => releasesOfState(state.value).map((release) => ({ state, release })));
  const bare = environmentDeployable(repo, helmfile, target.environment, builtContent([], []));
  const entries = releases.map(({ release }) => release);
  const parent: Deployable = {
    ...bare,
    uninstalls: entries.filter(({ installed }) => !installed).map(identityOf),
    content: { ...bare.content, ...(await faultsOfNeeds(target, entries, bare)) },
  };
  const context = {
    repo,
    helmfile,
    target,
    parent,
    helm: await helmInUse(),
    written: lazy(async () => statesIn((await runHelmfile(target, ['build'])).output, helmfile.path)),
  };
  const installed = releases.filter(({ release }) => release.installed);
  return [parent, ...installed.map(({ state, release }) => releaseDeployable(release, state, context))];
}

/** Only a sync sorts the releases, so `build` passes over a need of nothing, and a cycle. */
async function faultsOfNeeds(
  target: HelmfileTarget,
  releases: readonly HelmfileRelease[],
  { declaration: resource, location }: Deployable,
): Promise<Pick<DeployableContent, 'refusals'>> {
  if (!resource || !releases.some(({ settings }) => settings.needs)) return {};
  const message = (await runHelmfile(target, ['show-dag'])).failure?.message ?? '';
  // A sync lets a selector leave a need out, and this command does not.
  if (!/undefined release|cycle/.test(message)) return {};
  const path = ['needs', ...unique(message.match(/(?<=undefined release ")[^"]*/g) ?? [])].join(' ');
  return { refusals: [{ rule: 'build-refused', resource, path, message, location }] };
}

/** Each environment of each helmfile is taken for a cluster of its own. */
function environmentDeployable(
  { tree }: Repo,
  { path, states }: Helmfile,
  environment: string,
  content: DeployableContent,
): Deployable {
  const [name, file] = [nameIn(tree, path), nameIn(tree, states[0] ?? path)];
  const declaration: Resource = { apiVersion: HELMFILE, kind: 'Helmfile', name, body: {}, origin: { file } };
  return {
    cluster: name.replace(/\.(?:d|ya?ml(?:\.gotmpl)?)$/, '') + (environment === DEFAULT ? '' : `/${environment}`),
    name: 'releases',
    identity: `Helmfile/${environment}`,
    declaration,
    location: () => ({ file, line: 1 }),
    releaseName: 'helmfile',
    namespace: 'default',
    engine: engineOf('helm4', { helmRelease: false, prune: false }),
    cascades: false,
    content,
  };
}
