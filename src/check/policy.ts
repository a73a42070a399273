import { type PolicyRequest, gatherReview } from '../gather/project/review';
import { requiredBump } from '../policy/review';
import { policyRules } from '../rules/policy';
import { runRules } from '../rules/run';
import type { Outcome } from '../verdict/verdict';
import { checkChartUpgrades } from './chart-upgrades';

/** Holds two releases of a project against its own deprecation policy. */
export async function checkPolicy(request: PolicyRequest): Promise<Outcome> {
  const { review: gathered, target, notChecked } = await gatherReview(request);
  const upgrades = await checkChartUpgrades(gathered, target.name, request);
  const breaks = [...gathered.changes.breaks, ...upgrades.flatMap((upgrade) => upgrade.breaks)];
  const review = { ...gathered, changes: { ...gathered.changes, breaks } };
  const judged = runRules(policyRules, review, target.name);
  return {
    targets: [target],
    findings: judged.findings,
    notChecked: [
      ...notChecked.map((entry) => ({ ...entry, target: target.name })),
      ...upgrades.flatMap((upgrade) => upgrade.notChecked),
      ...judged.notChecked,
    ],
    secrets: upgrades.flatMap(({ secrets }) => secrets),
    requiredBump: requiredBump(review),
  };
}
