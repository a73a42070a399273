// An Application as deployables.
import { basename, normalize } from 'node:path';
import { engineUnder, readApplication } from '../../declarations/argocd/application';
import { type ArgoSource, addressOf, isRendered, locationInSource } from '../../declarations/argocd/source';
import type { ArgoBehaviour } from '../../declarations/behaviour';
import { locationIn, locationOf, textOf } from '../../declarations/fields';
import type { Side } from '../../model/request';
import { type Resource, inNamespace } from '../../model/resource';
import type { ValuesInput } from '../../model/values';
import { buildStage } from '../../sources/kustomize';
import { stageDigest } from '../../sources/kustomize/run';
import { withoutCredentials } from '../../util/address';
import { CheckError, badInputOnly } from '../../util/errors';
import type { Json } from '../../util/json';
import type { Location } from '../../util/location';
import { type Artifact, type Folder, chartArtifact, existing, folderIn, gitArtifact } from '../artifact';
import type { Declared, Deployable, DeployableContent } from '../deployable';
import { builtContent, failedContent, folderDigest, renderedContent } from '../deployable-content';
import { filesOf } from '../kustomize';
import { kustomizedCharts } from '../kustomize-charts';
import { type Repo, fetchRoot, localRoot } from '../repo';
import { helmValues, valueFileTexts } from './helm';
import { stageSource } from './kustomize';
import { type PluginDefinition, plainPluginOf, withoutPlugin } from './plugins';
import { clashingTools, filesOutsideFolder } from './refusals';
import {
  type SourceContext,
  directoryObjects,
  releaseOf,
  sourceSide,
  toolOf,
  withOtherSources,
  withOverrides,
} from './source';

/** What one source gives: a chart, or objects. */
interface Part extends Pick<Deployable, 'releaseName' | 'namespace' | 'kubeVersion' | 'apiVersions' | 'content'> {
  readonly name: string;
}

interface Context extends SourceContext {
  readonly application: Resource;
  readonly argo: ArgoBehaviour;
  readonly repo: Repo;
  readonly plugins: readonly PluginDefinition[];
  /** The sources that others take values files from. */
  readonly referred: Json;
}

/** One deployable for each of an Application's charts. Its plain manifests go with the first, or are a deployable alone. */
export async function applicationDeployables(
  declared: Declared,
  repo: Repo,
  argo: ArgoBehaviour,
  plugins: readonly PluginDefinition[] = [],
): Promise<Deployable[]> {
  const { declaration: application } = declared;
  const spec = readApplication(application);
  const { identity: app, sources, ignoredFields, cascades } = spec;
  const all = argo.hasTagPrefix
    ? sources
    : sources.map((source) => ({ ...source, value: { ...source.value, tagPrefix: undefined } }));
  const referred = all.filter((source) => addressOf(source).ref);
  const refs = new Map(referred.map((source) => [addressOf(source).ref ?? '', referTo(repo, source)]));
  const context = {
    application,
    argo,
    app,
    repo,
    plugins,
    refs,
    sources: repo.sources,
    referred: referred.map(({ value }) => value),
  };

  const found = (await Promise.all(all.filter(isRendered).map((source) => partsOf(source, context)))).flat();
  const empty = {
    name: '',
    releaseName: app.name,
    namespace: app.namespace,
    content: failedContent(new CheckError('it has no source'), () => application.body),
  };
  const charts = found.filter(({ content }) => !content.objects);
  const first = charts[0] ?? found[0] ?? empty;
  const plainAmong = (parts: readonly Part[]): DeployableContent[] =>
    parts.map(({ content }) => content).filter(({ objects }) => objects);
  const at = found.indexOf(first);
  const joined = joinContents(first.content, plainAmong(found.slice(0, at)), plainAmong(found.slice(at + 1)));
  const refusals = [...(joined.refusals ?? []), ...all.flatMap((source) => clashingTools(application, source))];
  const parts = [{ ...first, content: { ...joined, refusals } }, ...charts.slice(1)];

  const engine = engineUnder(spec, argo);
  const keepsAll = engine.syncDefaults?.includes('Delete=false') && !(await asksForDeletion(parts));
  const dependsOnVersion = Boolean(spec.engine.syncDefaults?.length) || sources.some(({ value }) => value.tagPrefix);
  return parts.map((part): Deployable => ({
    ...declared,
    ...part,
    name: [
      app.name,
      app.name.includes(part.releaseName) ? '' : part.releaseName,
      parts.length > 1 && part.name !== part.releaseName ? part.name : '',
    ]
      .filter(Boolean)
      .join('/'),
    identity: `Application/${application.namespace ?? 'argocd'}/${app.name}#${part.name}/${part.releaseName}`,
    location: () => locationOf(application),
    engine,
    assumed: dependsOnVersion ? [argo.basis] : [],
    upgrade: { ignoredFields },
    cascades: cascades && !keepsAll,
  }));
}

/** Whether an object may have `Delete=true`, as far as the repo's objects, templates and values show. */
async function asksForDeletion(parts: readonly Part[]): Promise<boolean> {
  const inputs = await Promise.all(parts.map(async ({ content }) => content.inputs())).catch(badInputOnly);
  const option = 'Delete=true';
  return (
    inputs instanceof CheckError ||
    JSON.stringify(inputs).includes(option) ||
    parts.some(({ content }) => content.mentions?.(option))
  );
}

function referTo(repo: Repo, source: ArgoSource): (path: string, fetch: boolean) => Promise<Folder | undefined> {
  const { git } = addressOf(source);
  return async (path, fetch) => {
    // The file may be one that is allowed to be missing, so the folder that it starts in decides.
    const [start = path] = normalize(path).split('/').filter(Boolean);
    const root =
      localRoot(repo, git, path) ?? localRoot(repo, git, start) ?? (fetch ? await fetchRoot(repo, git) : undefined);
    return root && folderIn(root, '.');
  };
}

function artifactOf(source: ArgoSource, repo: Repo): Artifact {
  const at = (field: string) => (): Location => locationInSource(source, field);
  const { chart, git, path } = addressOf(source);
  if (chart) return chartArtifact(repo.sources, chart, at('targetRevision'));
  const written = { path: at('path'), revision: at('targetRevision') };
  return gitArtifact(repo, git, path, written);
}

async function partsOf(written: ArgoSource, context: Context): Promise<Part[]> {
  const { app, repo, sources } = context;
  const name = basename(textOf(written.value.chart) ?? textOf(written.value.path) ?? '');
  const plain = { name, releaseName: app.name, namespace: app.namespace };
  let artifact: Artifact | undefined;
  let reachedInputs = (): Json => folderDigest(artifact?.local);

  const read = async (): Promise<Part[]> => {
    artifact = artifactOf(written, repo);
    const { local, pin, branch } = artifact;
    const merged = local ? withOverrides(written, existing(local), app) : written;
    const plugin = plainPluginOf(merged, app, context.plugins);
    const source = plugin ? withoutPlugin(merged, plugin) : merged;
    const tool = local && (plugin?.tool ?? toolOf(source, local));
    if (!local || tool === 'helm')
      return [{ name, ...releaseOf(source, app), content: chartContent(source, artifact, context) }];
    const built = (content: DeployableContent): Part[] => [
      { ...plain, content: { ...content, pins: [{ pin }], branch } },
    ];
    const placed = (objects: readonly Resource[]): Resource[] =>
      objects.map((object) => inNamespace(object, object.namespace ?? app.namespace));
    if (tool === 'directory') {
      const objects = directoryObjects(source, local, app);
      return built(
        builtContent(
          placed(objects),
          objects.flatMap(({ origin }) => origin?.file ?? []),
        ),
      );
    }
    const { stage, missing } = await stageSource(source, local, context);
    reachedInputs = () => stageDigest(stage);
    const build = plugin?.tool === 'kustomize' ? plugin : undefined;
    if (build && !build.enablesHelm && stage.charts.length > 0)
      throw new CheckError('it has helmCharts, and its plugin runs Kustomize without --enable-helm', pin().location);
    const refusals = (build ?? context.argo).liftsLoadRestrictions
      ? []
      : filesOutsideFolder(context.application, source, stage);
    const parts =
      stage.charts.length > 0
        ? kustomizedCharts({ stage, missing }, { sources, namespace: app.namespace })
        : built(builtContent(placed(await buildStage(stage)), filesOf(stage), missing, reachedInputs));
    return parts.map((part, index) => (index === 0 ? { ...part, content: { ...part.content, refusals } } : part));
  };

  const parts = await read().catch(badInputOnly);
  if (!(parts instanceof CheckError)) return parts;
  const content = failedContent(parts, () => [written.value, reachedInputs()]);
  const pin =
    artifact?.pin ??
    (() => ({
      source: withoutCredentials(addressOf(written).git.url),
      floating: false,
      location: locationIn(written.origin),
    }));
  return [{ ...plain, content: { ...content, pins: [{ pin }] } }];
}

function chartContent(source: ArgoSource, artifact: Artifact, context: Context): DeployableContent {
  const plainly = (input: ValuesInput): Json =>
    input.kind === 'inline' ? input.values : input.kind === 'flag' ? input.expression : input.path;
  return renderedContent({
    artifact,
    sources: context.sources,
    async settings() {
      const finder = { ...context, folder: artifact.local, localOnly: true };
      const values = await helmValues(source, finder).catch(badInputOnly);
      // Values that cannot be read have changed when their text has.
      const given = values instanceof CheckError ? await valueFileTexts(source, finder) : values.map(plainly);
      return [source.value, context.referred, given];
    },
    render: (folder, bump) => sourceSide(source, folder, { ...context, bump }),
  });
}

/** One source's content with the plain manifests of the sources before and after it. */
function joinContents(
  content: DeployableContent,
  before: readonly DeployableContent[],
  after: readonly DeployableContent[],
): DeployableContent {
  const all = [...before, content, ...after];
  if (all.length === 1) return content;
  const plainIn = (contents: readonly DeployableContent[]): Resource[] =>
    contents.flatMap(({ objects = [] }) => objects);
  const add = (side: Side): Side => withOtherSources(side, plainIn(before), plainIn(after));
  return {
    ...content,
    pins: content.pins.map(({ move, ...pin }) => ({
      ...pin,
      move: move && { ...move, sideAt: (version) => move.sideAt(version).then(add) },
    })),
    inputs: () => Promise.all(all.map(async ({ inputs }) => inputs())),
    side: () => content.side().then(add),
    objects: plainIn(all),
    refusals: all.flatMap(({ refusals = [] }) => refusals),
    files: all.flatMap(({ files = [] }) => files),
    missing: all.flatMap(({ missing = [] }) => missing),
  };
}
