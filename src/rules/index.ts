import type { Upgrade } from '../model/upgrade';
import { applyRules } from './apply';
import { crdRules } from './crd';
import { gitopsRules } from './gitops';
import { lifecycleRules } from './lifecycle';
import { releaseNotUpgradable } from './lifecycle/release-status';
import { policyRules } from './policy';
import { rbacRules } from './rbac';
import { referenceRules } from './references';
import { registryRules } from './registry';
import type { Rule, RuleDescription } from './rule';
import { valuesRules } from './values';
import { waiverRules } from './waivers';

/** These compare the two releases' objects, so they need the new one to have rendered. */
const objectRules: readonly Rule[] = [
  ...applyRules,
  ...lifecycleRules,
  ...referenceRules,
  ...rbacRules,
  ...crdRules,
  ...registryRules,
];

export function rulesFor({ evidence }: Upgrade): readonly Rule[] {
  return evidence.renderFailure === undefined
    ? [...objectRules, ...valuesRules]
    : [releaseNotUpgradable, ...valuesRules];
}

export const allRules: readonly RuleDescription[] = [
  ...objectRules,
  ...valuesRules,

  ...policyRules,
  ...gitopsRules,
  ...waiverRules,
];
