import { listAll } from '../../../analysis/lookup';
import { claimsByPod } from '../../../analysis/pods/nodes';
import { changedStartsOf, objectsAt } from '../../../analysis/pods/starts';
import { objectAt, stepsOf } from '../../../analysis/sequence';
import { claimRangeFaults } from '../../../kubernetes/pod/limit-range';
import { hardLimitsOf, isScoped, objectUsage } from '../../../kubernetes/pod/quota';
import { describeAmount } from '../../../kubernetes/pod/resources';
import { minorOf } from '../../../kubernetes/version';
import { changesOf } from '../../../model/changes';
import { type Resource, describeResource, keyOf } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { kubectl } from '../../../model/words';
import { unique, uniqueBy } from '../../../util/collections';
import { objectsIn } from '../../../util/json';
import { valueAt } from '../../../util/path';
import type { Detection, Rule } from '../../rule';
import { type Limit, usedOf } from './quota-room';

/** An object coming, changing or going. */
interface Write {
  /** What a finding is about: the object, or the StatefulSet whose controller creates it. */
  readonly source: Resource;
  readonly moment: number;
  readonly before?: Resource;
  readonly after?: Resource;
}

export const objectOverLimit: Rule = {
  id: 'object-over-limit',
  surface: 'manifest',
  effect: 'rejected',
  title: 'A quota or a LimitRange refuses a claim or another object',
  explanation:
    'A quota also counts storage, load balancers, node ports and objects of any kind, and a LimitRange bounds the size ' +
    'of a claim. Helm creates before it deletes, so a renamed object needs room twice. For the claims of a ' +
    'StatefulSet the upgrade succeeds, and the pods are never created.',
  example: 'A Service becomes a LoadBalancer in a namespace whose quota allows none.',
  remedy: "Raise the quota or the LimitRange, or turn the object off through the chart's values.",
  needs: (upgrade) =>
    unique(changesOf(upgrade).added.flatMap(({ namespace }) => namespace ?? [])).flatMap((namespace) =>
      ['ResourceQuota', 'LimitRange'].map((kind) => ({ kind, namespace })),
    ),
  *check(upgrade) {
    const [quotas = [], ranges = []] = ['ResourceQuota', 'LimitRange'].map((kind) =>
      objectsAt(upgrade, Infinity, { kind }),
    );
    if (quotas.length + ranges.length === 0) return;
    const writes = writesOf(upgrade);
    const limits = quotas
      .filter((quota) => !isScoped(quota))
      .flatMap((quota) => [...hardLimitsOf(quota)].map(([name, hard]) => ({ quota, name, hard })));
    const found = [
      ...limits.flatMap((limit) => firstExcess(upgrade, limit, writes) ?? []),
      ...ranges.flatMap((range) => outOfRange(upgrade, range, writes)),
    ];
    yield* uniqueBy(found, ({ resource }) => resource);
  },
};

function writesOf(upgrade: Upgrade): Write[] {
  const direct = stepsOf(upgrade)
    .filter(({ object }) => object.namespace !== undefined && object.kind !== 'Pod')
    .map(({ action, object, moment }) => ({
      source: object,
      moment,
      before: objectAt(upgrade, moment, object),
      after: action === 'apply' ? object : undefined,
    }));
  const templated = changedStartsOf(upgrade).flatMap((start) => {
    const { workload, oldReplicas } = start;
    const templates =
      workload.kind === 'StatefulSet' ? objectsIn(valueAt(workload.body, 'spec.volumeClaimTemplates')) : [];
    const claimsOf = (names: string[]): Resource[] =>
      templates.map((body, index) => ({
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        namespace: workload.namespace,
        name: names.at(index - templates.length) ?? '',
        body,
      }));
    return claimsByPod(start)
      .slice(oldReplicas)
      .flatMap(claimsOf)
      .filter((claim) => listAll(upgrade, claim).objects.length === 0)
      .map((after) => ({ source: workload, moment: Infinity, after }));
  });
  return [...direct, ...templated];
}

function refusal({ source, after }: Write, by: Resource, why: string): Detection {
  const isDirect = after === source;
  return {
    resource: source,
    effect: isDirect ? undefined : 'regression',
    message: `${describeResource(by)} refuses ${isDirect ? 'it' : `its claim ${after?.name}, so the pod is never created`}: ${why}.`,
    fix: `Ask for less through your values, or change the limit with ${kubectl('edit', by)}.`,
  };
}

function firstExcess(upgrade: Upgrade, limit: Limit, writes: readonly Write[]): Detection | undefined {
  const { quota, name } = limit;
  const share = (object: Resource | undefined): bigint =>
    object && object.namespace === quota.namespace ? (objectUsage(object).get(name) ?? 0n) : 0n;
  if (!writes.some(({ before, after }) => share(after) > share(before))) return undefined;
  const inSight = uniqueBy([...upgrade.old.resources, ...upgrade.objects], keyOf);
  let used = usedOf(upgrade, limit) ?? inSight.reduce((sum, object) => sum + share(object), 0n);
  for (const write of writes) {
    const growth = share(write.after) - share(write.before);
    used += growth;
    const [inForce] = growth > 0n ? objectsAt(upgrade, write.moment, quota) : [];
    const hard = inForce && hardLimitsOf(inForce).get(name);
    if (hard !== undefined && used > hard)
      return refusal(write, quota, `${name} would be ${describeAmount(used)}, and ${describeAmount(hard)} is allowed`);
  }
  return undefined;
}

/** A claim that stays as it is was let in once, and is not sent again. */
function outOfRange(upgrade: Upgrade, range: Resource, writes: readonly Write[]): Detection[] {
  const faultsOf = (claim: Resource | undefined): string[] =>
    claim?.kind === 'PersistentVolumeClaim' && claim.namespace === range.namespace
      ? claimRangeFaults(claim.body, range, minorOf(upgrade.cluster.kubeVersion)).map(({ says }) => says)
      : [];
  return writes.flatMap((write) => {
    const fault = faultsOf(write.after).find((says) => !faultsOf(write.before).includes(says));
    return fault ? [refusal(write, range, fault)] : [];
  });
}
