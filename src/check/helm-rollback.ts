import { missingRelease } from '../gather/missing-release';
import { type Engine, type EngineName, engineOf } from '../model/engine';
import type { Results } from '../model/report';
import type { CheckRequest } from '../model/request';
import type { Cluster } from '../sources/cluster/client';
import { readRollback } from '../sources/cluster/releases';
import { helmInUse } from '../sources/helm/program';
import { checked } from './helm-upgrade';
import { checkUpgrade } from './upgrade';

/** A return to a revision that Helm has stored. */
export interface HelmRollback extends Pick<
  CheckRequest,
  'releaseName' | 'namespace' | 'objects' | 'knowledge' | 'featureGates' | 'noHooks' | 'serverDryRun' | 'showDiff'
> {
  /** Default: the one before the newest. */
  readonly revision?: number;
  /** Default: the Helm in use. */
  readonly engineName?: EngineName;
  /** What flags change about the engine. Left alone, it applies as it did for the revision that it returns to. */
  readonly engine?: Partial<Engine>;
}

/** Checks what `helm rollback` would do. It starts from the newest revision, even a failed one, and renders nothing. */
export async function checkHelmRollback(rollback: HelmRollback, cluster: Cluster): Promise<Results> {
  const { releaseName, namespace } = rollback;
  const [revisions, name] = await Promise.all([
    readRollback(cluster, releaseName, namespace, rollback.revision),
    rollback.engineName ?? helmInUse(),
  ]);
  if (!revisions) throw await missingRelease(cluster, releaseName, namespace);
  const { newest, target } = revisions;
  const serverSide = rollback.engine?.serverSide ?? (name !== 'helm3' && target.serverSide);
  const request: CheckRequest = {
    ...rollback,
    target: releaseName,
    operation: 'rollback',
    revision: newest.revision + 1,
    old: { kind: 'stored', release: newest },
    new: { kind: 'stored', release: target },
    engine: checked(engineOf(name, { ...rollback.engine, serverSide, wasServerSide: newest.serverSide })),
  };
  return checkUpgrade(request, cluster);
}
