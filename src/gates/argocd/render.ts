import type { AppIdentity } from '../../declarations/argocd/environment';
import { type ArgoSource, addressOf, isRendered } from '../../declarations/argocd/source';
import { renderSide } from '../../gather/render-sides';
import {
  type SourceContext,
  mergedSourceSide,
  releaseOf,
  withOtherSources,
  withOverrides,
} from '../../gitops/argocd/source';
import { type Folder, existing, folderIn } from '../../gitops/artifact';
import { resolveRevision } from '../../gitops/repo';
import { engineOf } from '../../model/engine';
import type { Side } from '../../model/request';
import type { Resource } from '../../model/resource';
import { objectsOf } from '../../model/upgrade';
import type { Sources } from '../../sources/cache';
import type { Tree } from '../../sources/tree';
import { CheckError, badInputOnly } from '../../util/errors';
import { formatJsonAsYaml } from '../../yaml/format';
import type { PinnedSource } from './application';

/** What Helm is told about the destination. */
export interface Capabilities {
  readonly kubeVersion?: string;
  readonly apiVersions: readonly string[];
}

export interface RenderSetting {
  readonly app: AppIdentity;
  readonly capabilities: Capabilities;
  readonly sources: Sources;
  /** A chart that does not render comes back with its `failure`. The check renders it again, and reports why. */
  readonly keepsFailure?: boolean;
  /** A source's files, when they can be had without fetching. */
  readonly atHand?: (source: PinnedSource) => Promise<Tree | undefined>;
}

/** One or more sources, rendered as Argo CD does. */
export interface Rendered {
  readonly side: Side;
  readonly releaseName: string;
  readonly namespace: string;
  readonly capabilities: Capabilities;
  readonly objects: readonly Resource[];
  /** Helm's output, for a chart. */
  readonly output?: string;
  /** Under `keepsFailure`. There are no objects then. */
  readonly failure?: CheckError;
}

/** Renders a source whose overrides are merged in already. */
export async function renderSource(
  source: ArgoSource,
  folder: Folder,
  context: SourceContext & RenderSetting,
): Promise<Rendered> {
  const { releaseName, namespace, kubeVersion, apiVersions } = releaseOf(source, context.app);
  const capabilities = {
    kubeVersion: kubeVersion ?? context.capabilities.kubeVersion,
    apiVersions: apiVersions.length > 0 ? apiVersions : context.capabilities.apiVersions,
  };
  const cluster = { ...capabilities, exactApis: true, engine: engineOf('argocd') };
  const side = await mergedSourceSide(source, folder, { ...context, cluster });
  const release = { side, releaseName, namespace, capabilities };
  const rendered = await renderSide(side, { ...cluster, releaseName, namespace }).catch(badInputOnly);
  if (!(rendered instanceof CheckError)) return { ...release, objects: objectsOf(rendered), output: rendered.output };
  if (context.keepsFailure && side.kind === 'chart') return { ...release, objects: [], failure: rendered };
  throw rendered;
}

/** The manifests for Argo CD to read. An object's own text keeps what JSON here would round, such as a 64-bit number. */
export function manifestsOf({ output, objects }: Rendered): string {
  const documentOf = ({ text, body }: Resource): string =>
    text === undefined || /^\s*\{/.test(text) ? `${formatJsonAsYaml(body)}\n` : text.replace(/(?<!\n)$/, '\n');
  return output ?? objects.map((object) => `---\n${documentOf(object).replace(/^\r?\n/, '')}`).join('');
}

/** Fetches and renders `wanted` as one. The first chart stays a chart, so that its values can be checked. */
export async function renderSources(
  wanted: readonly PinnedSource[],
  all: readonly PinnedSource[],
  setting: RenderSetting,
): Promise<Rendered> {
  const lenders = all.filter((source) => addressOf(source).ref);
  const refs = new Map(lenders.map((source) => [addressOf(source).ref ?? '', () => openTop(source, setting)]));
  const parts = await Promise.all(
    wanted.filter(isRendered).map(async (source) => {
      const folder = await openSource(source, setting);
      const app = { ...setting.app, revision: source.revision };
      return renderSource(withOverrides(source, folder, app), folder, { ...setting, app, refs });
    }),
  );
  const main = parts.find(({ side }) => side.kind === 'chart') ?? parts[0];
  if (!main) throw new CheckError('the Application has no source');
  // The check renders only one chart, and takes the others' objects as they are.
  const failure = parts.find((part) => part !== main && part.failure)?.failure;
  if (failure) throw failure;
  const at = parts.indexOf(main);
  const objectsOfAll = (others: readonly Rendered[]): Resource[] => others.flatMap(({ objects }) => objects);
  return withObjects(main, objectsOfAll(parts.slice(at + 1)), objectsOfAll(parts.slice(0, at)));
}

/** Adds objects that come after the rendered ones, and so win over them, and objects that come before. */
export function withObjects(
  rendered: Rendered,
  after: readonly Resource[],
  before: readonly Resource[] = [],
): Rendered {
  const { side, objects } = rendered;
  return { ...rendered, objects: [...before, ...objects, ...after], side: withOtherSources(side, before, after) };
}

export async function openSource(source: PinnedSource, setting: RenderSetting): Promise<Folder> {
  const top = await openTop(source, setting);
  return top.packaged ? top : existing(folderIn(top, addressOf(source).path));
}

async function openTop(source: PinnedSource, { sources, atHand }: RenderSetting): Promise<Folder> {
  const targetRevision = source.revision ?? source.value.targetRevision;
  const { chart, git } = addressOf({ ...source, value: { ...source.value, targetRevision } });
  const fetch = async (): Promise<Tree> =>
    chart ? sources.chart(chart) : sources.revision(git.url, await resolveRevision(sources, git));
  const tree = (await atHand?.(source)) ?? (await fetch());
  return { tree, root: tree.root, path: tree.root, packaged: chart !== undefined };
}
