// What it takes to tell whether a cluster is ready for another version of Kubernetes.
import { apisAfterUpgrade } from '../deprecations/served-apis';
import { isAddOn, namespaceResolver } from '../kubernetes/served-apis';
import type { DeprecationCatalog } from '../model/catalog';
import type { Chart } from '../model/chart';
import type { NotChecked } from '../model/finding';
import type { ClusterVersion, NextRender, Readiness, ReleaseRenders } from '../model/readiness';
import type { Resource } from '../model/resource';
import type { StoredRelease } from '../model/stored-release';
import type { Cluster } from '../sources/cluster/client';
import { Reader } from '../sources/cluster/reader';
import type { ClusterView } from '../sources/helm/fake-api-server';
import { createRenderer } from '../sources/helm/renderer';
import { resolveValues } from '../sources/helm/user-values';
import { mapParallel } from '../sources/parallel';
import { uniqueBy } from '../util/collections';
import { CheckError, expectedOnly } from '../util/errors';
import { withFiles } from '../yaml/chart-values';
import { parseRendered } from '../yaml/rendered';
import { type LookupLog, findLive } from './cluster-views';
import { storedObjectsOf } from './inventory-cluster';

const NODES = { apiVersion: 'v1', kind: 'Node', plural: 'nodes', namespaced: false };

interface ReadinessRequest {
  readonly currentVersion: string;
  readonly targetVersion: string;
  readonly releases: readonly StoredRelease[];
  readonly withNodes: boolean;
  readonly catalog: DeprecationCatalog;
}

interface GatheredReadiness {
  readonly readiness: Readiness;
  readonly notChecked: readonly NotChecked[];
  /** What the charts' `lookup` read. Helm's errors may quote it. */
  readonly lookedUp: readonly Resource[];
}

/** Reads the Nodes, and renders each stored chart with its stored values as the upgraded cluster would have it. */
export async function gatherReadiness(cluster: Cluster, request: ReadinessRequest): Promise<GatheredReadiness> {
  const { currentVersion, targetVersion, catalog } = request;
  const current = { version: currentVersion, apis: await cluster.apis() };
  const target = { version: targetVersion, apis: apisAfterUpgrade(current, targetVersion, catalog) };
  const logs: LookupLog[] = [];
  // Charts test for a vendor's suffix, as in `1.30.2-eks-1`, and an upgrade keeps the vendor.
  const suffix = /[-+].*/.exec(await cluster.gitVersion())?.[0] ?? '';

  async function renderBoth(release: StoredRelease): Promise<ReleaseRenders> {
    const log: LookupLog = { seen: [], notChecked: [] };
    logs.push(log);
    const find = findLive(cluster, log);
    const viewOf = ({ version, apis }: ClusterVersion): ClusterView => ({ kubeVersion: version + suffix, apis, find });
    const atTarget = await renderAgain(release, viewOf(target));
    const hasFault = atTarget.failure !== undefined || atTarget.unserved.length > 0;
    const atCurrent = hasFault ? await renderAgain(release, viewOf(current)) : undefined;
    return {
      release,
      stored: storedObjectsOf(release, current.apis),
      atTarget,
      atCurrent,
      isLookupForbidden: log.notChecked.length > 0,
    };
  }

  const reader = new Reader(cluster);
  const [nodes, renders] = await Promise.all([
    request.withNodes ? reader.list(NODES) : [],
    mapParallel(request.releases, async (release) => ({
      release,
      result: await renderBoth(release).catch(expectedOnly),
    })),
  ]);
  const releases = renders.flatMap(({ result }) => (result instanceof CheckError ? [] : [result]));
  const failed = renders.flatMap(({ release: { namespace, name }, result }) =>
    result instanceof CheckError
      ? [{ what: `the next render of the Helm release ${namespace}/${name}`, why: result.message }]
      : [],
  );
  return {
    readiness: { current, target, releases, nodes },
    notChecked: [
      ...reader.notChecked(),
      ...failed,
      ...uniqueBy(
        logs.flatMap(({ notChecked }) => notChecked),
        ({ what }) => what,
      ),
    ],
    lookedUp: logs.flatMap(({ seen }) => seen),
  };
}

async function renderAgain(release: StoredRelease, view: ClusterView): Promise<NextRender> {
  const { name: releaseName, namespace } = release;
  const { output, failure } = await createRenderer({
    chart: templatesOnly(release.chart),
    values: await resolveValues([{ kind: 'inline', values: release.config }]),
    revision: release.revision + 1,
    settings: { releaseName, namespace, isUpgrade: true, kubeVersion: view.kubeVersion, view },
  }).render();
  const isServed = ({ apiVersion, kind }: Resource): boolean =>
    view.apis.some((api) => api.apiVersion === apiVersion && api.kind === kind);
  const unserved = parseRendered(output ?? '').filter((object) => !isAddOn(object) && !isServed(object));
  return { failure, unserved: unserved.map(namespaceResolver(view.apis, namespace)) };
}

/** `kubeVersion` has a rule of its own, and would hide what the templates do. A schema's answer depends on no version. */
function templatesOnly(chart: Chart): Chart {
  const metadata = JSON.stringify({ ...chart.metadata, dependencies: undefined, kubeVersion: undefined });
  const files = new Map([...chart.files].filter(([path]) => path !== 'values.schema.json'));
  return withFiles({ ...chart, files }, { 'Chart.yaml': metadata });
}
