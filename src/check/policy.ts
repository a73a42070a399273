import { type PolicyRequest, gatherReview } from '../gather/project/review';
import { requiredBump } from '../policy/review';
import { policyRules } from '../rules/policy';
import { runRules } from '../rules/run';
import type { Outcome } from '../verdict/verdict';

/** Holds two releases of a project against its own deprecation policy. */
export async function checkPolicy(request: PolicyRequest): Promise<Outcome> {
  const { review, target, notChecked } = await gatherReview(request);
  const judged = runRules(policyRules, review, target.name);
  return {
    targets: [target],
    findings: judged.findings,
    notChecked: [...notChecked.map((entry) => ({ ...entry, target: target.name })), ...judged.notChecked],
    secrets: [],
    requiredBump: requiredBump(review),
  };
}
