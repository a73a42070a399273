import { basename, normalize } from 'node:path';
import type { Side } from '../../model/request';
import { type Resource, inNamespace } from '../../model/resource';
import type { ValuesInput } from '../../model/values';
import { withoutCredentials } from '../../sources/cache/address';
import { buildStage } from '../../sources/kustomize';
import { stageDigest } from '../../sources/kustomize/run';
import type { Json } from '../../util/json';
import type { Location } from '../../util/location';
import { type Content, type Folder, chartContent, existing, folderIn, gitContent } from '../content';
import type { Declared, Payload, Unit } from '../deployable';
import { builtPayload, failedPayload, folderDigest, reasonFor, renderedPayload } from '../deployable-content';
import { locationIn, locationOf, textOf } from '../fields';
import { kustomizedCharts } from '../helm-charts';
import { filesOf } from '../kustomize';
import { type GitSource, type Repo, fetchRoot, localRoot } from '../repo';
import {
  type ArgoSource,
  applicationEngine,
  deletesItsObjects,
  identityOf,
  sourcesOf,
  syncOptionsOf,
} from './application';
import { helmValues } from './helm';
import { ignoredFieldsOf } from './ignored-fields';
import { stageSource } from './kustomize';
import { remoteChartOf } from './remote-chart';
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
interface Part extends Pick<Unit, 'releaseName' | 'namespace' | 'kubeVersion' | 'apiVersions' | 'payload'> {
  readonly name: string;
}

interface Context extends SourceContext {
  readonly repo: Repo;
  /** The sources that others take values files from. */
  readonly referred: Json;
}

/** One unit for each of an Application's charts. Its plain manifests go with the first, or are a unit alone. */
export async function applicationUnits(declared: Declared, repo: Repo): Promise<Unit[]> {
  const { declaration: application } = declared;
  const app = identityOf(application);
  const all = sourcesOf(application);
  const referred = all.filter(({ value }) => textOf(value.ref));
  const refs = new Map(referred.map((source) => [textOf(source.value.ref) ?? '', referTo(repo, source)]));
  const context = { app, repo, refs, sources: repo.sources, referred: referred.map(({ value }) => value) };

  const rendered = all.filter(({ value }) => !value.ref || value.path || value.chart);
  const found = (await Promise.all(rendered.map((source) => partsOf(source, context)))).flat();
  const empty = {
    name: '',
    releaseName: app.name,
    namespace: app.namespace,
    payload: failedPayload('it has no source', () => application.body),
  };
  const [first = empty, ...rest] = [
    ...found.filter(({ payload }) => !payload.objects),
    ...found.filter(({ payload }) => payload.objects),
  ];
  const plain = rest.filter(({ payload }) => payload.objects).map(({ payload }) => payload);
  const parts = [
    { ...first, payload: joinPayloads(first.payload, plain) },
    ...rest.filter(({ payload }) => !payload.objects),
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
    engine: applicationEngine(application),
    upgrade: { ignoredFields: ignoredFieldsOf(application, syncOptionsOf(application)) },
    cascades: deletesItsObjects(application),
  }));
}

function gitSourceOf({ value }: ArgoSource): GitSource {
  return { url: textOf(value.repoURL) ?? '', revision: textOf(value.targetRevision) ?? 'HEAD' };
}

function referTo(repo: Repo, source: ArgoSource): (path: string, fetch: boolean) => Promise<Folder | undefined> {
  const git = gitSourceOf(source);
  return async (path, fetch) => {
    // The file may be one that is allowed to be missing, so the folder that it starts in decides.
    const [start = path] = normalize(path).split('/').filter(Boolean);
    const root =
      localRoot(repo, git, path) ?? localRoot(repo, git, start) ?? (fetch ? await fetchRoot(repo, git) : undefined);
    return root && folderIn(root, '.');
  };
}

function contentOf(source: ArgoSource, repo: Repo): Content {
  const at = (field: string) => (): Location => source.locationOf?.(field) ?? locationIn(source.origin, [field]);
  const chart = remoteChartOf(source);
  if (chart) return chartContent(repo.sources, chart, at('targetRevision'));
  const written = { path: at('path'), revision: at('targetRevision') };
  return gitContent(repo, gitSourceOf(source), textOf(source.value.path) ?? '.', written);
}

async function partsOf(written: ArgoSource, context: Context): Promise<Part[]> {
  const { app, repo, sources } = context;
  const name = basename(textOf(written.value.chart) ?? textOf(written.value.path) ?? '');
  const plain = { name, releaseName: app.name, namespace: app.namespace };
  let content: Content | undefined;
  let reachedInputs = (): Json => folderDigest(content?.local);

  const read = async (): Promise<Part[]> => {
    content = contentOf(written, repo);
    const { local, pin, branch } = content;
    const source = local ? withOverrides(written, existing(local), app) : written;
    const tool = local && toolOf(source, local);
    if (!local || tool === 'helm')
      return [{ name, ...releaseOf(source, app), payload: chartPayload(source, content, context) }];
    const built = (payload: Payload): Part[] => [{ ...plain, payload: { ...payload, pins: [{ pin }], branch } }];
    const placed = (objects: readonly Resource[]): Resource[] =>
      objects.map((object) => inNamespace(object, object.namespace ?? app.namespace));
    if (tool === 'directory') {
      const objects = directoryObjects(source, local, app);
      return built(
        builtPayload(
          placed(objects),
          objects.flatMap(({ origin }) => origin?.file ?? []),
        ),
      );
    }
    const { stage, missing } = await stageSource(source, local, sources);
    reachedInputs = () => stageDigest(stage);
    if (stage.charts.length > 0) return kustomizedCharts({ stage, missing }, { sources, namespace: app.namespace });
    return built(builtPayload(placed(await buildStage(stage)), filesOf(stage), missing));
  };

  const parts = await read().catch(reasonFor);
  if (typeof parts !== 'string') return parts;
  const payload = failedPayload(parts, () => [written.value, reachedInputs()]);
  const pin =
    content?.pin ??
    (() => ({
      source: withoutCredentials(gitSourceOf(written).url),
      floating: false,
      location: locationIn(written.origin),
    }));
  return [{ ...plain, payload: { ...payload, pins: [{ pin }] } }];
}

function chartPayload(source: ArgoSource, content: Content, context: Context): Payload {
  const plainly = (input: ValuesInput): Json =>
    input.kind === 'inline' ? input.values : input.kind === 'flag' ? input.expression : input.path;
  return renderedPayload({
    content,
    sources: context.sources,
    async settings() {
      const values = await helmValues(source, { ...context, folder: content.local, localOnly: true });
      return [source.value, context.referred, values.map(plainly)];
    },
    render: (folder, bump) => sourceSide(source, folder, { ...context, bump }),
  });
}

function joinPayloads(payload: Payload, others: readonly Payload[]): Payload {
  if (others.length === 0) return payload;
  const all = [payload, ...others];
  const alongside = others.flatMap(({ objects = [] }) => objects);
  const add = (side: Side): Side => withAlongside(side, alongside);
  return {
    ...payload,
    pins: payload.pins.map(({ move, ...pin }) => ({
      ...pin,
      move: move && { ...move, sideAt: (version) => move.sideAt(version).then(add) },
    })),
    inputs: () => Promise.all(all.map(async ({ inputs }) => inputs())),
    side: () => payload.side().then(add),
    objects: all.flatMap(({ objects = [] }) => objects),
    files: all.flatMap(({ files = [] }) => files),
    missing: all.flatMap(({ missing = [] }) => missing),
  };
}
