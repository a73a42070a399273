// One release of a helmfile as a deployable.
import { dirname, relative, resolve } from 'node:path';
import { HELMFILE, type HelmfileRelease, releasesOfState } from '../../declarations/helmfile';
import { engineOf } from '../../model/engine';
import type { Side } from '../../model/request';
import { exists, isFolder, isInside, readText } from '../../sources/files';
import { isChartFolder } from '../../sources/helm/chart-files';
import { type HelmfileTarget, runHelmfile } from '../../sources/helmfile';
import { nameIn } from '../../sources/tree';
import { CheckError, FetchFailed, NotGiven, attempt } from '../../util/errors';
import type { Location } from '../../util/location';
import { isExactVersion } from '../../util/version-range';
import { parseRendered } from '../../yaml/rendered';
import { withoutCredentials } from '../../util/address';
import { chartArtifact, localArtifact } from '../artifact';
import { chartSide } from '../chart-side';
import type { Deployable, DeployableContent } from '../deployable';
import { failedContent, renderedContent } from '../deployable-content';
import type { Repo } from '../repo';
import { type Helmfile, digestOf } from './find';
import type { State } from './states';
import { readValues } from './values';

export interface ReleaseContext {
  readonly repo: Repo;
  readonly helmfile: Helmfile;
  readonly target: HelmfileTarget;
  readonly parent: Deployable;
  readonly helm: 'helm3' | 'helm4';
  /** The states with their values files named, and not embedded. */
  readonly written: () => Promise<State[]>;
}

export function identityOf({ kubeContext = '', namespace, name }: HelmfileRelease): string {
  return `Release/${kubeContext}/${namespace}/${name}`;
}

export function releaseDeployable(release: HelmfileRelease, state: State, context: ReleaseContext): Deployable {
  const { repo, helmfile, parent } = context;
  const { name, namespace, kubeContext, kubeVersion, apiVersions, settings } = release;
  // helmfile may have fetched the state from elsewhere.
  const path = exists(state.path) && isInside(repo.tree.root, state.path) ? state.path : (helmfile.states[0] ?? '');
  const origin = { file: nameIn(repo.tree, path), lineOf: () => lineOfRelease(readText(path), name) };
  const location = (): Location => ({ file: origin.file, line: origin.lineOf() });
  const content = attempt(() => contentOf(release, state, location, context));
  return {
    cluster: [parent.cluster, kubeContext].filter(Boolean).join('/'),
    declaration: { apiVersion: HELMFILE, kind: 'Release', name, namespace, body: { spec: settings }, origin },
    parent,
    name: `${namespace}/${name}`,
    identity: identityOf(release),
    location,
    releaseName: name,
    namespace,
    engine: engineOf(context.helm, release.engine),
    // A release whose entry is deleted stays installed.
    cascades: false,
    upgrade: { reusesValues: release.reusesValues },
    kubeVersion,
    apiVersions,
    content:
      content instanceof CheckError ? failedContent(content, () => digestOf(repo.tree, helmfile.reach)) : content,
  };
}

function lineOfRelease(text: string, name: string): number {
  const names = text.split('\n').map((line) => /^[\s-]*name: *["']?([^\s"']+)/.exec(line)?.[1]);
  const start = text.slice(0, Math.max(text.search(/^releases:/m), 0)).split('\n').length - 1;
  return Math.max(names.indexOf(name, start), 0) + 1;
}

function contentOf(
  release: HelmfileRelease,
  state: State,
  location: () => Location,
  context: ReleaseContext,
): DeployableContent {
  const { tree, sources } = context.repo;
  const { remote, isReworked, skipCrds, skipsSchema } = release;
  const values = readValues(release, { tree, path: state.path });
  const folder = resolve(dirname(state.path), release.chart);
  const isLocal = !remote && (isFolder(folder) || release.chart.startsWith('.'));
  if (isReworked || !(remote ?? isLocal) || (isFolder(folder) && !remote && !isChartFolder(folder))) {
    const content = templatedContent(release, isLocal ? folder : undefined, location, context);
    return { ...content, inputs: async () => [await content.inputs(), values.inputs], unresolved: values.unresolved };
  }
  const content = renderedContent({
    artifact: remote
      ? chartArtifact(sources, remote, location)
      : localArtifact({ tree, path: tree.root }, relative(tree.root, folder), location),
    sources,
    settings: () => [values.inputs, skipCrds, skipsSchema],
    async render(chart, bump) {
      const side = await chartSide(chart, { sources, bump });
      const written = (await context.written())
        .filter(({ path }) => path === state.path)
        .flatMap(({ value }) => releasesOfState(value))
        .find((other) => identityOf(other) === identityOf(release));
      const helmFlags = skipsSchema ? ['--skip-schema-validation'] : [];
      return { ...side, values: [...(side.values ?? []), ...values.located(written)], skipCrds, helmFlags };
    },
  });
  return { ...content, declaresDeployables: false, unresolved: values.unresolved };
}

/** Where helmfile patches a chart, makes one from manifests, or fetches it its own way, helmfile renders the release. */
function templatedContent(
  { name, chart, remote, isReworked, settings }: HelmfileRelease,
  folder: string | undefined,
  location: () => Location,
  { repo: { tree, sources }, helmfile, target }: ReleaseContext,
): DeployableContent {
  const { offline } = sources.options;
  const version = remote?.version;
  const source = folder ? nameIn(tree, folder) : withoutCredentials(remote?.repository ?? chart);
  const floating = version !== undefined && !isExactVersion(version);
  const side = async (): Promise<Side> => {
    if (offline && !folder) throw new NotGiven(`helmfile fetches the chart of ${name} itself, and this run is offline`);
    const labels = [
      `name=${name}`,
      ...(typeof settings.namespace === 'string' ? [`namespace=${settings.namespace}`] : []),
    ];
    const args = [`--selector=${labels.join(',')}`, 'template', ...(offline ? ['--skip-deps'] : [])];
    const { output, failure } = await runHelmfile(target, args);
    // Its exit code does not tell a fault of the release from one of the network.
    if (failure) throw new FetchFailed(failure.message);
    return { kind: 'manifests', resources: parseRendered(output), version };
  };
  const below = helmfile.reach.filter((path) => folder && !isFolder(path) && isInside(folder, path));
  return {
    pins: [{ pin: () => ({ chart: remote?.name, version, source, floating, location: location() }) }],
    // A patch may be a template, which reads any of the helmfile's values.
    inputs: () => [settings, digestOf(tree, isReworked ? helmfile.reach : []), digestOf(tree, folder ? [folder] : [])],
    side,
    files: below.map((path) => nameIn(tree, path)),
  };
}
