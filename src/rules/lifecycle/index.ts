import type { Rule } from '../rule';
import { dataDeleted } from './data-deleted';
import { databaseMajorVersion } from './database-version';
import { serverRefuses } from './dry-run';
import { namespaceMissing } from './namespace-missing';
import { nodePortTaken } from './node-ports';
import { objectLeftBehind, objectRemoved } from './object-removed';
import { objectNotOwned, objectTakenOver } from './ownership';
import { flagAheadOfImage } from './pinned-image';
import { releaseTooLarge } from './release-size';
import { releaseNotUpgradable } from './release-status';
import { secretRegenerated } from './secret-regenerated';
import { storedApiNotServed } from './stored-api';
import { apiNotServed } from './unserved-api';
import { volumesStranded } from './volumes-stranded';

export const lifecycleRules: readonly Rule[] = [
  releaseNotUpgradable,
  releaseTooLarge,
  apiNotServed,
  storedApiNotServed,
  objectNotOwned,
  namespaceMissing,
  nodePortTaken,
  serverRefuses,
  dataDeleted,
  volumesStranded,
  objectRemoved,
  secretRegenerated,
  databaseMajorVersion,
  flagAheadOfImage,
  objectTakenOver,
  objectLeftBehind,
];
