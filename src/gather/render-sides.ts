import { assumedSecrets } from '../analysis/assumed-secrets';
import { withTargetedApis } from '../deprecations/served-apis';
import { addOnsAtInstallOf, addOnsMentionedBy, declaredApis, withoutComing } from '../kubernetes/assumed-cluster';
import { joinApis, namesOfApis, namespaceResolver } from '../kubernetes/served-apis';
import { NEWEST_SERVER_VERSION } from '../kubernetes/version';
import { traitsOf } from '../model/chart-traits';
import type { ApiResource } from '../model/cluster';
import type { NotChecked } from '../model/finding';
import { secretsOf } from '../model/known-secrets';
import { redactText } from '../model/redact-text';
import type { RenderRequest, Side } from '../model/request';
import type { Resource } from '../model/resource';
import type { Cluster } from '../sources/cluster/client';
import type { ClusterView } from '../sources/helm/fake-api-server';
import { type Renderer, createRenderer } from '../sources/helm/renderer';
import { CheckError } from '../util/errors';
import { lazy } from '../util/memoize';
import { enabledPartOf } from '../yaml/enabled-charts';
import { type Existing, type LookupLog, findAmong, findLive } from './cluster-views';
import { type SideChart, type SideObjects, objectsOfSide, parseChangedCrds, readSideChart } from './sides';
import { gapAround, noting } from './unseen-secrets';

export interface RenderedSide extends SideObjects {
  readonly renderer?: Renderer;
  readonly notChecked?: readonly NotChecked[];
}

export interface RenderedSides {
  readonly old: RenderedSide;
  readonly new: RenderedSide;
  /** A second render of the new chart, when its templates may be random. */
  readonly newAgain?: SideObjects;
  readonly lookups: LookupLog;
}

/** Renders both sides at once, each against the cluster as it would find it. */
export async function renderSides(
  request: RenderRequest,
  gitVersion: string,
  cluster?: Cluster,
): Promise<RenderedSides> {
  const { engine, releaseName, namespace } = request;
  const [oldChart, newChart] = await Promise.all([readSideChart(request.old), readSideChart(request.new)]);
  const declared = declaredApis(gitVersion, request.apiVersions);
  const addOns = cluster || request.exactApis ? [] : addOnsFor(request, oldChart, newChart);
  const apis = cluster ? await cluster.apis() : joinApis(declared, addOns);
  const lookups: LookupLog = { seen: [], notChecked: [] };
  const live = cluster && findLive(cluster, lookups);
  const asked = new Set<string>();
  const resolved = (objects: readonly Resource[]): Resource[] => objects.map(namespaceResolver(apis, namespace));

  function rendererFor(
    chart: SideChart | undefined,
    revision: number,
    isUpgrade: boolean,
    existing: () => Promise<Existing>,
  ): Renderer | undefined {
    const common = { releaseName, namespace, kubeVersion: gitVersion };
    const isOldSide = chart === oldChart;
    const isOldAtInstall = !cluster && isOldSide;
    const served = isOldAtInstall ? joinApis(declared, addOnsAtInstallOf(chart?.chart, addOns)) : apis;
    const view: ClusterView = {
      kubeVersion: gitVersion,
      apis: served,
      find: live ?? noting(asked, findAmong(lazy(existing), request)),
    };
    // Argo CD renders every sync as a first install, with no `lookup`.
    if (engine.name === 'argocd')
      return (
        chart &&
        createRenderer({
          ...chart,
          revision: 1,
          isOldSide,
          settings: {
            ...common,
            isUpgrade: false,
            apiVersions: request.exactApis ? request.apiVersions : namesOfApis(apis),
          },
        })
      );
    return chart && createRenderer({ ...chart, revision, isOldSide, settings: { ...common, isUpgrade, view } });
  }

  const usersObjects = lazy(() => resolved(request.objects ?? []));
  // Against a real cluster the old release's objects exist, and Helm would refuse to install over them.
  const oldRenderer = rendererFor(oldChart, 1, cluster !== undefined, () =>
    Promise.resolve({ tracked: [], others: usersObjects() }),
  );
  const oldObjects = objectsOfSide(request.old, oldRenderer, engine);

  const isUpgrade = request.old !== undefined;
  const existing = lazy(async (): Promise<Existing> => {
    const { resources, crds } = await oldObjects;
    return { tracked: resolved(resources), others: [...resolved(crds), ...usersObjects()] };
  });
  const rendererOfNew = (among: () => Promise<Existing>): Renderer | undefined =>
    rendererFor(newChart, request.revision ?? (isUpgrade ? 2 : 1), isUpgrade, among);
  const mayBeRandom = isUpgrade && newChart && usesRandomness(newChart);
  async function renderNew(renderer: Renderer | undefined): Promise<Pick<RenderedSides, 'new' | 'newAgain'>> {
    const render = (): Promise<SideObjects> => objectsOfSide(request.new, renderer, engine);
    const [next, newAgain] = await Promise.all([render(), mayBeRandom ? render() : undefined]);
    return { new: { ...next, renderer, notChecked: newChart?.notChecked }, newAgain };
  }

  /** With no cluster, a chart may refuse only because its `lookup` misses a Secret of the user's. */
  async function withAssumedSecrets(chart: SideChart): Promise<Pick<RenderedSides, 'new' | 'newAgain'> | undefined> {
    const { tracked, others } = await existing();
    const standIns = assumedSecrets([...tracked, ...others], tracked, chart.values.merged, namespace).filter((secret) =>
      asked.has(`${secret.kind}/${secret.name}`),
    );
    if (standIns.length === 0) return undefined;
    const again = await renderNew(rendererOfNew(() => Promise.resolve({ tracked, others: [...others, ...standIns] })));
    lookups.notChecked.push(gapAround(standIns, again.new.failure));
    return again;
  }

  const newRenderer = rendererOfNew(existing);
  const [old, first] = await Promise.all([
    oldObjects,
    renderNew(newRenderer),
    engine.helmRelease && oldRenderer && newRenderer && parseChangedCrds(oldRenderer, newRenderer),
  ]);

  if (old.failure !== undefined) {
    const reason = redactText(old.failure, [
      secretsOf({
        values: [oldChart?.values.merged ?? {}],
        resources: [...lookups.seen, ...(request.objects ?? [])],
      }),
    ]);
    throw new CheckError(
      `the old chart does not render with its values, so there is nothing to compare with: ${reason}`,
    );
  }
  const retried =
    isUpgrade && newChart && first.new.failure !== undefined ? await withAssumedSecrets(newChart) : undefined;
  return { old: { ...old, renderer: oldRenderer }, ...(retried ?? first), lookups };
}

function addOnsFor({ addOns = [], knowledge }: RenderRequest, old?: SideChart, next?: SideChart): ApiResource[] {
  const likely = joinApis(addOns, addOnsMentionedBy(old?.chart, next?.chart));
  return withoutComing(knowledge ? withTargetedApis(likely, knowledge) : likely, old?.chart, next?.chart);
}

function usesRandomness({ chart, values }: SideChart): boolean {
  return traitsOf(chart).usesRandomness && traitsOf(enabledPartOf(chart, values.merged)).usesRandomness;
}

/** One side on its own, as a first install. A chart that does not render is an error here. */
export async function renderSide(side: Side, settings: Omit<RenderRequest, 'old' | 'new'>): Promise<RenderedSide> {
  const gitVersion = settings.kubeVersion?.replace(/^v/, '') ?? NEWEST_SERVER_VERSION;
  const { new: rendered } = await renderSides({ ...settings, new: side }, gitVersion);
  if (rendered.failure === undefined) return rendered;
  const reason = redactText(rendered.failure, [secretsOf({ values: [rendered.renderer?.values.merged ?? {}] })]);
  throw new CheckError(`the chart does not render: ${reason}`);
}
