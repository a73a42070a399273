import { basename, normalize } from 'node:path';
import { readApplication } from '../../declarations/argocd/application';
import { type ArgoSource, addressOf, isRendered, locationInSource } from '../../declarations/argocd/source';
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
import { kustomizedCharts } from '../helm-charts';
import { filesOf } from '../kustomize';
import { type Repo, fetchRoot, localRoot } from '../repo';
import { helmValues } from './helm';
import { stageSource } from './kustomize';
import {
  type SourceContext,
  directoryObjects,
  releaseOf,
  sourceSide,
  toolOf,
  withAlongside,
  withOverrides,
} from './source';

/** What one source gives: a chart, or objects. */
interface Part extends Pick<Deployable, 'releaseName' | 'namespace' | 'kubeVersion' | 'apiVersions' | 'content'> {
  readonly name: string;
}

interface Context extends SourceContext {
  readonly repo: Repo;
  /** The sources that others take values files from. */
  readonly referred: Json;
}

/** One deployable for each of an Application's charts. Its plain manifests go with the first, or are a deployable alone. */
export async function applicationDeployables(declared: Declared, repo: Repo): Promise<Deployable[]> {
  const { declaration: application } = declared;
  const { identity: app, sources: all, engine, ignoredFields, deletesItsObjects } = readApplication(application);
  const referred = all.filter((source) => addressOf(source).ref);
  const refs = new Map(referred.map((source) => [addressOf(source).ref ?? '', referTo(repo, source)]));
  const context = { app, repo, refs, sources: repo.sources, referred: referred.map(({ value }) => value) };

  const found = (await Promise.all(all.filter(isRendered).map((source) => partsOf(source, context)))).flat();
  const empty = {
    name: '',
    releaseName: app.name,
    namespace: app.namespace,
    content: failedContent(new CheckError('it has no source'), () => application.body),
  };
  const [first = empty, ...rest] = [
    ...found.filter(({ content }) => !content.objects),
    ...found.filter(({ content }) => content.objects),
  ];
  const plain = rest.filter(({ content }) => content.objects).map(({ content }) => content);
  const parts = [
    { ...first, content: joinContents(first.content, plain) },
    ...rest.filter(({ content }) => !content.objects),
  ];

  return parts.map((part) => ({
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
    upgrade: { ignoredFields },
    cascades: deletesItsObjects,
  }));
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
    const source = local ? withOverrides(written, existing(local), app) : written;
    const tool = local && toolOf(source, local);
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
    const { stage, missing } = await stageSource(source, local, sources);
    reachedInputs = () => stageDigest(stage);
    if (stage.charts.length > 0) return kustomizedCharts({ stage, missing }, { sources, namespace: app.namespace });
    return built(builtContent(placed(await buildStage(stage)), filesOf(stage), missing, reachedInputs));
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
      const values = await helmValues(source, { ...context, folder: artifact.local, localOnly: true });
      return [source.value, context.referred, values.map(plainly)];
    },
    render: (folder, bump) => sourceSide(source, folder, { ...context, bump }),
  });
}

function joinContents(content: DeployableContent, others: readonly DeployableContent[]): DeployableContent {
  if (others.length === 0) return content;
  const all = [content, ...others];
  const alongside = others.flatMap(({ objects = [] }) => objects);
  const add = (side: Side): Side => withAlongside(side, alongside);
  return {
    ...content,
    pins: content.pins.map(({ move, ...pin }) => ({
      ...pin,
      move: move && { ...move, sideAt: (version) => move.sideAt(version).then(add) },
    })),
    inputs: () => Promise.all(all.map(async ({ inputs }) => inputs())),
    side: () => content.side().then(add),
    objects: all.flatMap(({ objects = [] }) => objects),
    files: all.flatMap(({ files = [] }) => files),
    missing: all.flatMap(({ missing = [] }) => missing),
  };
}
