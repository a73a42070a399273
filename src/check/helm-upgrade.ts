import { missingRelease } from '../gather/missing-release';
import { type Engine, type EngineName, engineOf } from '../model/engine';
import type { Results } from '../model/report';
import type { ChartSide, CheckRequest } from '../model/request';
import type { ReleaseHistory, StoredRelease } from '../model/stored-release';
import type { Cluster } from '../sources/cluster/client';
import { readHistory } from '../sources/cluster/releases';
import { helmInUse } from '../sources/helm/program';
import { type ValuesMode, valuesForUpgrade } from '../sources/helm/reuse-values';
import { CheckError } from '../util/errors';
import { checkUpgrade } from './upgrade';

/** An upgrade of a release that Helm stores in a cluster. */
export interface HelmUpgrade extends Omit<CheckRequest, 'target' | 'old' | 'new' | 'engine' | 'evidence' | 'revision'> {
  /** Default: the release's name. */
  readonly target?: string;
  /** Where the records are, if not in the release's namespace. */
  readonly storageNamespace?: string;
  readonly chart: ChartSide;
  /** Brings the deployed chart, given its version, if it can be had. */
  readonly oldChart?: (version: string, release: StoredRelease) => Promise<string | undefined>;
  readonly valuesMode: ValuesMode;
  readonly install?: boolean;
  readonly skipCrds?: boolean;
  /** Default: the Helm in use. */
  readonly engineName?: EngineName;
  /** What flags change about the engine. Left alone, it applies as it did for the newest revision. */
  readonly engine?: Partial<Engine>;
}

export async function checkHelmUpgrade(upgrade: HelmUpgrade, cluster: Cluster): Promise<Results> {
  return checkUpgrade(await requestForHelmUpgrade(upgrade, cluster), cluster);
}

/** Works out what `helm upgrade` would start from, and the step from there. */
export async function requestForHelmUpgrade(upgrade: HelmUpgrade, cluster: Cluster): Promise<CheckRequest> {
  const { releaseName, namespace, target = releaseName, chart } = upgrade;
  const [history, engineName] = await Promise.all([
    readHistory(cluster, releaseName, upgrade.storageNamespace ?? namespace),
    upgrade.engineName ?? helmInUse(),
    cluster.apis(),
  ]);
  const common = { ...upgrade, target, revision: (history?.newest.revision ?? 0) + 1 };

  if (!history || (upgrade.install && history.newest.status === 'uninstalled')) {
    if (!upgrade.install)
      throw await missingRelease(cluster, releaseName, upgrade.storageNamespace ?? namespace, 'add --install');
    return { ...common, new: chart, engine: checked(installEngine(engineName, upgrade)) };
  }

  const { newest, baseline } = history;
  const { evidence, ...values } = await valuesForUpgrade(chart.values ?? [], upgrade.valuesMode, baseline);
  const canStart = ['deployed', 'failed', 'superseded'].includes(newest.status);
  return {
    ...common,
    old: { kind: 'stored', release: baseline, chartPath: await upgrade.oldChart?.(baseline.chart.version, baseline) },
    new: { ...chart, ...values },
    engine: checked(upgradeEngine(engineName, upgrade, history)),
    evidence: { ...evidence, blockingStatus: canStart ? undefined : newest.status },
  };
}

function installEngine(name: EngineName, { skipCrds, engine }: HelmUpgrade): Engine {
  // On an install, Helm 3 leaves an existing CRD alone and Helm 4 overwrites it.
  const crds = skipCrds ? 'skip' : name === 'helm3' ? 'create' : 'update';
  return engineOf(name, { ...engine, crds: engine?.crds ?? crds });
}

function upgradeEngine(name: EngineName, { engine }: HelmUpgrade, { newest, baseline }: ReleaseHistory): Engine {
  const serverSide = engine?.serverSide ?? (name !== 'helm3' && newest.serverSide);
  return engineOf(name, { ...engine, serverSide, wasServerSide: baseline.serverSide });
}

/** The engine, unless Helm would refuse its flags. */
export function checked(engine: Engine): Engine {
  if (engine.name === 'helm4' && engine.serverSide && engine.replace) {
    throw new CheckError(
      'Helm 4 refuses --force-replace with server-side apply; add --server-side=false, or leave it out',
    );
  }
  return engine;
}
