import { uniqueBy } from '../../util/collections';
import { type JsonObject, asArray } from '../../util/json';
import { type FieldPath, startsWithPath } from '../../util/path';
import type { Problem } from '../problem';
import type { StructShape } from '../schema/shape';
import { visitStructs } from '../schema/walk';
import type { Endpoint } from '../server/write';
import { admissionChecks } from './admission';
import { autoscalingChecks } from './autoscaling';
import type { Check, Checks, Fault, Site } from './checks';
import { configurationChecks } from './configuration';
import { containerChecks } from './containers';
import { deviceChecks } from './devices';
import { extensionChecks } from './extensions';
import { flowControlChecks } from './flow-control';
import { oneOf } from './formats';
import { jobChecks } from './jobs';
import { objectMetadata, selectorChecks } from './metadata';
import { networkingChecks } from './networking';
import { podChecks } from './pods';
import { rbacChecks } from './rbac';
import { schedulingChecks } from './scheduling';
import { serviceChecks } from './services';
import { volumeChecks } from './volumes';
import { workloadChecks } from './workloads';

const CHECKS: Checks = {
  ...selectorChecks,
  ...containerChecks,
  ...podChecks,
  ...schedulingChecks,
  ...volumeChecks,
  ...workloadChecks,
  ...jobChecks,
  ...autoscalingChecks,
  ...serviceChecks,
  ...networkingChecks,
  ...configurationChecks,
  ...rbacChecks,
  ...admissionChecks,
  ...extensionChecks,
  ...flowControlChecks,
  ...deviceChecks,
};

/** Parts of a StatefulSet that the server stores unread before a minor version. Its controller then meets the fault. */
const READ_SINCE: readonly [FieldPath, number][] = [
  [['spec', 'template', 'spec'], 34],
  [['spec', 'volumeClaimTemplates'], 34],
];

/** Fields whose enum in the schema is not what the server enforces. */
const LOOSE_ENUMS = new Set(['storage.StorageClass.reclaimPolicy', 'core.Toleration.operator']);

/** Why the server refuses a decoded and defaulted object, leaving aside what may not change. */
export function validate(
  root: JsonObject,
  { groupKind, shape, minor, featureGates }: Endpoint,
  current?: JsonObject,
): Problem[] {
  const problems: Problem[] = [];
  const run = (check: Check, site: Site): void => {
    for (const { at, says, related, liftedBy } of check(site)) {
      const path = [...site.path, ...at];
      const deferred = groupKind === 'StatefulSet.apps' && isUnread(path, minor);
      problems.push({
        kind: 'invalid',
        path,
        says,
        liftedBy,
        related: related?.map((other) => [...site.path, ...other]),
        deferred,
      });
    }
  };
  run(objectMetadata(groupKind), { value: root, path: [], root, current, minor, featureGates });
  visitStructs({ ...root, status: undefined }, shape, ({ value, path, shape: struct }) => {
    const site = { value, path, root, current, minor, featureGates };
    for (const check of CHECKS[struct.name] ?? []) run(check, site);
    run(() => enumFaults(site, struct), site);
  });
  // An enum may be in the schema and in a table.
  return uniqueBy(problems, ({ path, says }) => JSON.stringify([path, says.startsWith('must be') || says]));
}

function isUnread(path: FieldPath, minor: number): boolean {
  if (path.length === 4 && ['restartPolicy', 'activeDeadlineSeconds'].includes(String(path[3]))) return false;
  return READ_SINCE.some(([part, first]) => minor < first && startsWithPath(path, part));
}

function* enumFaults({ value, minor }: Site, struct: StructShape): Generator<Fault> {
  for (const [name, written] of Object.entries(value)) {
    const shape = struct.fields().get(name)?.shape;
    const scalar = shape?.is === 'list' ? shape.item : shape;
    if (scalar?.is !== 'scalar' || !scalar.values || LOOSE_ENUMS.has(`${struct.name}.${name}`)) continue;
    const entries = shape?.is === 'list' ? asArray(written) : [written ?? null];
    for (const [index, entry] of entries.entries()) {
      const says = oneOf(...scalar.values)(entry, minor);
      if (says) yield { at: shape?.is === 'list' ? [name, index] : [name], says };
    }
  }
}
