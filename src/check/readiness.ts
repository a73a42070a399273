import { gatherReadiness } from '../gather/readiness';
import { minorOf } from '../kubernetes/version';
import type { DeprecationCatalog } from '../model/catalog';
import { secretsOf } from '../model/known-secrets';
import type { Results } from '../model/report';
import type { StoredRelease } from '../model/stored-release';
import { readinessRules } from '../rules/readiness';
import { runRules } from '../rules/run';
import type { Cluster } from '../sources/cluster/client';

interface ReadinessCheck {
  /** The name in the report. */
  readonly target: string;
  readonly currentVersion: string;
  /** As the user wrote it. */
  readonly wantedVersion: string;
  readonly releases: readonly StoredRelease[];
  readonly withNodes: boolean;
  readonly catalog: DeprecationCatalog;
}

/** Whether a cluster's releases and Nodes are ready for another version of Kubernetes. */
export async function checkReadiness(
  cluster: Cluster,
  check: ReadinessCheck,
): Promise<Omit<Results, 'targets'> & { kubeVersion: string; nodes: number }> {
  const { target } = check;
  const targetVersion = fullVersionOf(check.wantedVersion, check.currentVersion);
  const { readiness, notChecked, lookedUp } = await gatherReadiness(cluster, { ...check, targetVersion });
  const judged = runRules(readinessRules, readiness, target);
  return {
    kubeVersion: targetVersion,
    nodes: readiness.nodes.length,
    findings: judged.findings,
    notChecked: [...notChecked.map((gap) => ({ ...gap, target })), ...judged.notChecked],
    secrets: [secretsOf({ values: check.releases.map(({ config }) => config), resources: lookedUp }, target)],
  };
}

/** `1.35` is 1.35.0, unless the cluster runs a 1.35 already. */
function fullVersionOf(wanted: string, current: string): string {
  const full = /\d+\.\d+\.\d+/.exec(wanted)?.[0];
  return full ?? (minorOf(wanted) === minorOf(current) ? current : `1.${minorOf(wanted)}.0`);
}
