import type { Upgrade } from '../model/upgrade';
import { applyRules } from './apply';
import { crdRules } from './crd';
import { gitopsRules } from './gitops';
import { lifecycleRules } from './lifecycle';
import { dataDeleted } from './lifecycle/data-deleted';
import { releaseNotUpgradable } from './lifecycle/release-status';
import { volumesStranded } from './lifecycle/volumes-stranded';
import { policyRules } from './policy';
import { rbacRules } from './rbac';
import { boundRoleNarrowed } from './rbac/lost';
import { referenceRules } from './references';
import { registryRules } from './registry';
import { rolloutRules } from './rollout';
import type { Rule, RuleDescription } from './rule';
import { valuesRules } from './values';
import { waiverRules } from './waivers';

/** These compare the two releases' objects, so they need the new one to have rendered. */
const objectRules: readonly Rule[] = [
  ...applyRules,
  ...lifecycleRules,
  ...referenceRules,
  ...rolloutRules,
  ...rbacRules,
  ...crdRules,
  ...registryRules,
];

/** That an uninstall deletes objects is no news, so only the harm is asked for. What comes back loses only its data. */
function uninstallRules(isReinstalled: boolean): Rule[] {
  return [dataDeleted, volumesStranded, ...(isReinstalled ? [] : [...referenceRules, boundRoleNarrowed])];
}

export function rulesFor({ operation, circumstances, evidence }: Upgrade): readonly Rule[] {
  if (operation === 'uninstall') return uninstallRules(circumstances.reinstalledFor !== undefined);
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
