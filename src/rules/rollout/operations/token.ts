import { objectsInSight } from '../../../analysis/in-sight';
import { type Objects, dependantsOf } from '../../../analysis/objects';
import { workloadPairs } from '../../../analysis/removals';
import { ownBindingsOf } from '../../../analysis/rights/accounts';
import { mountsOf } from '../../../analysis/storage/mounts';
import { valuesKeyBehind, valuesKeyFor } from '../../../analysis/values-keys';
import { accountOf, partsAt, podTemplateOf } from '../../../kubernetes/pods';
import { roleRefOf } from '../../../kubernetes/rbac/access';
import { type Resource, describeResource } from '../../../model/resource';
import { listOf } from '../../../model/words';
import { objectsIn, stringsIn } from '../../../util/json';
import { type FieldPath, valueAt } from '../../../util/path';
import type { Rule } from '../../rule';

const FIELD = 'automountServiceAccountToken';

export const tokenNotMounted: Rule = {
  id: 'token-not-mounted',
  surface: 'manifest',
  effect: 'breaking',
  title: 'Pods lose the API token of an account that has rights',
  explanation:
    "The pod's automountServiceAccountToken, or else its account's, turns false while a binding still gives the " +
    'account a role. A container that calls the API server is refused. It is an error where the binding is yours, as ' +
    'the chart cannot know that use.',
  example: 'serviceAccount.automount turns false by default, and a sidecar can no longer watch ConfigMaps.',
  remedy: 'Set automountServiceAccountToken to true in your values.',
  *check(upgrade) {
    const { before, after } = objectsInSight(upgrade);
    const users = dependantsOf(upgrade).filter(podTemplateOf);
    for (const { old, new: workload } of [...workloadPairs(upgrade), ...users.map((one) => ({ old: one, new: one }))]) {
      const cause = whereTurnedOff(after, workload);
      if (!cause || whereTurnedOff(before, old) || bringsOwnToken(workload)) continue;
      const bindings = ownBindingsOf(upgrade, workload).filter((binding) => givesApiAccess(after, binding));
      if (bindings.length === 0) continue;
      const key =
        valuesKeyFor(
          upgrade,
          cause.resource,
          ...(cause.resource === workload ? [FIELD] : [`serviceAccount.${FIELD}`, 'serviceAccount.automount']),
        ) ?? valuesKeyBehind(upgrade, cause.resource, cause.path);
      const roles = listOf(bindings.map((binding) => describeResource(roleRefOf(binding))));
      yield {
        resource: workload,
        path: cause.resource === workload ? cause.path : FIELD,
        effect: bindings.some((binding) => dependantsOf(upgrade).includes(binding)) ? 'regression' : undefined,
        message: `${FIELD} is false on ${cause.resource === workload ? 'its pods' : describeResource(cause.resource)}, so they get no API token and cannot use ${roles}.`,
        fix: `Set ${key ?? `${FIELD} in your values`} to true.`,
      };
    }
  },
};

/** The pod's own field beats its account's. */
function whereTurnedOff(objects: Objects, workload: Resource): { resource: Resource; path: FieldPath } | undefined {
  const path = [...(podTemplateOf(workload)?.path ?? []), 'spec', FIELD];
  const own = valueAt(workload.body, path);
  if (typeof own === 'boolean') return own ? undefined : { resource: workload, path };
  const account = objects.find({ kind: 'ServiceAccount', namespace: workload.namespace, name: accountOf(workload) });
  return account?.body[FIELD] === false ? { resource: account, path: [FIELD] } : undefined;
}

/** A projected token with an audience is for another service. */
function bringsOwnToken(workload: Resource): boolean {
  const template = podTemplateOf(workload);
  const isProjected = partsAt(template, ['spec', 'volumes'])
    .flatMap((volume) => partsAt(volume, ['projected', 'sources']))
    .some(({ value }) => value.serviceAccountToken && !valueAt(value, 'serviceAccountToken.audience'));
  return (
    isProjected ||
    mountsOf(workload).some(({ mountPath }) => mountPath.endsWith('/secrets/kubernetes.io/serviceaccount'))
  );
}

/** The verb `use`, on a security policy, is checked at admission and needs no token. */
function givesApiAccess(objects: Objects, binding: Resource): boolean {
  const ref = roleRefOf(binding);
  const role = objects.find(ref);
  if (!role) return !ref.name.startsWith('system:openshift:scc:');
  return (
    Boolean(role.body.aggregationRule) ||
    objectsIn(role.body.rules).some(({ verbs }) => stringsIn(verbs).some((verb) => verb !== 'use'))
  );
}
