import type { Policy, SurfacePolicy } from '../model/registry';

const IN_A_MAJOR: SurfacePolicy = { removal: 'major' };

/** For a project that states no policy: whatever breaks a user waits for a major release, and needs no notice. */
export const SEMANTIC_VERSIONING: Policy = {
  surfaces: {
    api: IN_A_MAJOR,
    field: IN_A_MAJOR,
    'values-key': IN_A_MAJOR,
    'rbac-verb': IN_A_MAJOR,
    condition: IN_A_MAJOR,
    metric: IN_A_MAJOR,
    'metric-label': IN_A_MAJOR,
    flag: IN_A_MAJOR,
  },
  minorIsMajorBeforeOne: true,
  reservedForMajor: [
    'default-changed',
    'required-added',
    'type-changed',
    'validation-tightened',
    'finalizer-renamed',
    'short-name-removed',
  ],
};
