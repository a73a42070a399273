import type { ClusterChange } from '../../analysis/repo/cluster-index';
import type { Rule } from '../rule';
import { crdNotInstalled, operatorRemoved } from './crds';
import { dependencyCycle, dependencyMissing } from './dependencies';
import { objectOwnedTwice } from './owners';
import { projectForbids } from './projects';
import { neededObjectMissing, pathMissing, referenceUnresolved } from './references';
import { gitOpsFieldInvalid } from './schema';
import { sopsNotDecrypted } from './sops';

/** These hold all that a repo has for one cluster against itself. */
export const clusterRules: readonly Rule<ClusterChange>[] = [
  gitOpsFieldInvalid,
  referenceUnresolved,
  pathMissing,
  neededObjectMissing,
  dependencyMissing,
  dependencyCycle,
  objectOwnedTwice,
  crdNotInstalled,
  operatorRemoved,
  projectForbids,
  sopsNotDecrypted,
];
