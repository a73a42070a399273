import type { Rule } from '../../rule';
import { claimHeld } from './claim-held';
import { imageInvalid } from './image-invalid';
import { imageSkipsMirror, pullSecretOmitted } from './image-source';
import { podNameTooLong } from './name-too-long';
import { podPrerequisiteMissing } from './prerequisites';
import { objectOverLimit } from './quota-objects';
import { quotaExceeded } from './quota-room';
import { podClassConflict, podResourcesRefused, podSecurityViolated } from './refused';
import { daemonSetLeavesNodes, podUnschedulable, rolloutDeadlock } from './scheduling';
import { containerRunsAsRoot, sysctlUnsafe } from './security-context';
import { storageClassMissing } from './storage-class';

const admission = [
  podSecurityViolated,
  podResourcesRefused,
  podClassConflict,
  quotaExceeded,
  objectOverLimit,
  podNameTooLong,
];
const scheduling = [podUnschedulable, rolloutDeadlock, daemonSetLeavesNodes, claimHeld, storageClassMissing];
const start = [
  podPrerequisiteMissing,
  containerRunsAsRoot,
  sysctlUnsafe,
  imageInvalid,
  imageSkipsMirror,
  pullSecretOmitted,
];

/** The pod's way up. */
export const podRules: readonly Rule[] = [...admission, ...scheduling, ...start];
