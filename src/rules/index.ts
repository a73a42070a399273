import type { Upgrade } from '../model/upgrade';
import { applyRules } from './apply';
import { claimResizeRefused } from './apply/claim-resize';
import { removedFieldStays } from './apply/field-stays';
import { immutableFieldChanged } from './apply/immutable-field';
import { patchRefused } from './apply/invalid';
import { liveFieldClash } from './apply/live-field-clash';
import { crdRules } from './crd';
import { crdStoredVersionDropped } from './crd/refused';
import { gitopsRules } from './gitops';
import { lifecycleRules } from './lifecycle';
import { dataDeleted } from './lifecycle/data-deleted';
import { databaseMajorVersion } from './lifecycle/database-version';
import { objectNotOwned } from './lifecycle/ownership';
import { releaseNotUpgradable } from './lifecycle/release-status';
import { volumesStranded } from './lifecycle/volumes-stranded';
import { policyRules } from './policy';
import { rbacRules } from './rbac';
import { boundRoleNarrowed } from './rbac/lost';
import { readinessRules } from './readiness';
import { referenceRules } from './references';
import { registryRules } from './registry';
import { clusterRules } from './repo';
import { sopsInTheClear } from './repo/sops-clear';
import { noWayBack } from './rollback/way-back';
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

const wayBack = noWayBack(
  [
    immutableFieldChanged,
    claimResizeRefused,
    liveFieldClash,
    patchRefused,
    objectNotOwned,
    crdStoredVersionDropped,
    databaseMajorVersion,
  ],
  removedFieldStays,
);

/** That an uninstall deletes objects is no news, so only the harm is asked for. What comes back loses only its data. */
function uninstallRules(isReinstalled: boolean): Rule[] {
  return [dataDeleted, volumesStranded, ...(isReinstalled ? [] : [...referenceRules, boundRoleNarrowed])];
}

export function rulesFor({ operation, circumstances, evidence }: Upgrade): readonly Rule[] {
  if (operation === 'uninstall') return uninstallRules(circumstances.reinstalledFor !== undefined);
  // A rollback brings its own values back, and renders nothing.
  if (operation === 'rollback') return objectRules;
  return evidence.renderFailure === undefined
    ? [...objectRules, ...(operation === 'upgrade' ? [wayBack] : []), ...valuesRules]
    : [releaseNotUpgradable, ...valuesRules];
}

export const allRules: readonly RuleDescription[] = [
  ...objectRules,
  wayBack,
  ...valuesRules,

  ...readinessRules,
  ...policyRules,
  ...gitopsRules,
  ...clusterRules,
  sopsInTheClear,
  ...waiverRules,
];
