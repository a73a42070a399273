import type { Rule } from '../rule';
import { dangerousPermissionGained, permissionGained } from './gained';
import { boundRoleNarrowed, permissionLost } from './lost';

export const rbacRules: readonly Rule[] = [
  boundRoleNarrowed,
  permissionLost,
  dangerousPermissionGained,
  permissionGained,
];
