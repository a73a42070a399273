// The checks as the library exports them. Its users may print the results, so these hide the secrets at once.
import { redact } from '../model/redact';
import type { Report, Results } from '../model/report';
import type { CheckRequest } from '../model/request';
import type { Cluster } from '../sources/cluster/client';
import * as verdict from '../verdict/verdict';
import * as helm from './helm-upgrade';
import * as pipeline from './upgrade';

export type RedactedResults = Omit<Results, 'secrets'>;
export type RedactedOutcome = Omit<verdict.Outcome, 'secrets'>;

/** Renders two sides and runs the rules. It throws a CheckError when it cannot compare. */
export async function checkUpgrade(request: CheckRequest, cluster?: Cluster): Promise<RedactedResults> {
  return redact(await pipeline.checkUpgrade(request, cluster));
}

/** The same, from the release that Helm stores in a cluster. */
export async function checkHelmUpgrade(upgrade: helm.HelmUpgrade, cluster: Cluster): Promise<RedactedResults> {
  return redact(await helm.checkHelmUpgrade(upgrade, cluster));
}

/** Applies waivers, severities and the threshold. */
export function buildReport(command: string, outcome: RedactedOutcome, judgement: verdict.Judgement): Report {
  return verdict.buildReport(command, { ...outcome, secrets: [] }, judgement);
}
