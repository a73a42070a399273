import { isComputed } from '../../../analysis/hooks/kubectl-commands';
import { jobsThatRun } from '../../../analysis/hooks/preparations';
import { scriptOf } from '../../../analysis/hooks/scripts';
import { hostsGivenTo } from '../../../analysis/network/hosts';
import { hasPort } from '../../../analysis/network/ports';
import { accountNameOf, apisOf, grantsAt, permissionOn } from '../../../analysis/rights';
import {
  type Step,
  isAwaited,
  objectAt,
  objectAtStart,
  shippedObject,
  stepOf,
  stepsOf,
} from '../../../analysis/sequence';
import { hooksThatRun } from '../../../kubernetes/hooks';
import { containersOf } from '../../../kubernetes/pods';
import { type Grant, isBinding, isRole } from '../../../kubernetes/rbac/access';
import { type Permission, allowedBy } from '../../../kubernetes/rbac/permissions';
import { describePermissions } from '../../../kubernetes/rbac/words';
import { type Resource, describeResource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import { asString } from '../../../util/json';
import type { Detection, Rule } from '../../rule';
import { moveAdvice, whenLater } from './absence';

/** The right that each kubectl command takes, where that is plain. */
const VERBS = new Map([
  ['get', 'get'],
  ['create', 'create'],
  ['delete', 'delete'],
  ...['annotate', 'label', 'patch', 'rollout restart'].map((command) => [command, 'patch'] as const),
]);

export const hookRunsTooEarly: Rule = {
  id: 'hook-runs-too-early',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A hook runs before its rights, its namespace or the Service that it calls exist',
  explanation:
    'A hook runs to its end before the later objects are applied. It is rejected when its namespace comes later, or ' +
    'when its own kubectl command takes a right that it gets only later. It is a warning when it has no rights at all ' +
    'until later, or names a Service or port that is new in this version, since only its image knows whether it needs them.',
  example: 'A pre-upgrade migration connects to the database that the same upgrade adds.',
  remedy: 'Make what it needs an earlier hook, run the hook after the upgrade, or upgrade in two steps.',
  *check(upgrade) {
    yield* lateNamespaces(upgrade);
    for (const job of jobsThatRun(upgrade)) {
      const step = stepOf(upgrade, job);
      if (!step || !isAwaited(upgrade, job)) continue;
      yield* lateRights(upgrade, job, step);
      yield* lateServices(upgrade, job, step);
    }
  },
};

/** Argo CD moves a Namespace ahead of what is in it. Helm does not. */
function* lateNamespaces(upgrade: Upgrade): Generator<Detection> {
  if (!upgrade.engine.helmRelease) return;
  const inUse = new Set([
    upgrade.namespace,
    ...[...upgrade.old.resources, ...upgrade.objects].map(({ namespace }) => namespace),
  ]);
  for (const hook of hooksThatRun(upgrade).filter(({ namespace }) => namespace && !inUse.has(namespace))) {
    const name = { kind: 'Namespace', name: hook.namespace ?? '' };
    const [step, namespace] = [stepOf(upgrade, hook), shippedObject(upgrade, name)];
    const later = namespace && stepOf(upgrade, namespace);
    if (!step || !later || objectAt(upgrade, step.moment, name)) continue;
    yield {
      resource: hook,
      path: ['metadata', 'namespace'],
      effect: 'rejected',
      message: `Its namespace is applied only ${whenLater(later, step)}, so the server refuses the hook.`,
      fix: moveAdvice(upgrade, namespace, step),
    };
  }
}

function* lateRights(upgrade: Upgrade, job: Resource, step: Step): Generator<Detection> {
  const account = accountNameOf(job);
  if (!shippedObject(upgrade, account) || !objectAt(upgrade, step.stageEnd, account)) return;
  const laterSteps = stepsOf(upgrade).filter(
    ({ action, object, moment }) =>
      action === 'apply' && moment >= step.stageEnd && (isRole(object) || isBinding(object)),
  );
  const [first] = laterSteps;
  if (!first) return;
  const ownGrants = (moment: number): Grant[] =>
    grantsAt(upgrade, moment, job).filter(
      ({ binding }) => shippedObject(upgrade, binding) ?? objectAtStart(upgrade, binding),
    );
  const held = ownGrants(step.stageEnd);
  const isHeld = allowedBy(held);
  const ends = new Set(laterSteps.map(({ stageEnd, stage }) => stageEnd - stage.deletes.length));
  const coming = [...ends].flatMap(ownGrants).filter((grant) => !isHeld(grant));
  const used = rightsUsedBy(upgrade, job).filter((right) => !isHeld(right) && allowedBy(coming)(right));
  const [grant] = used.length > 0 ? coming.filter((one) => used.some(allowedBy([one]))) : coming;
  if (!grant || (used.length === 0 && (held.length > 0 || sharesAccount(upgrade, job)))) return;
  const later = laterSteps.find(({ object }) => object === grant.binding) ?? first;
  const when = `comes through ${describeResource(grant.binding)} only ${whenLater(later, step)}`;
  yield {
    resource: job,
    path: 'serviceAccountName',
    effect: used.length > 0 ? 'rejected' : undefined,
    message:
      used.length > 0
        ? `Its command needs the right to ${describePermissions(used)}, which ${when}. The hook fails.`
        : `Its account has no rights yet when it runs. The right to ${describePermissions(coming)} ${when}.`,
    fix: moveAdvice(upgrade, grant.binding, step),
  };
}

/** The rights of the application's own account say nothing of what its hook does. */
function sharesAccount({ new: next }: Upgrade, job: Resource): boolean {
  const { name } = accountNameOf(job);
  return next.resources.some((other) => other !== job && accountNameOf(other).name === name);
}

function rightsUsedBy(upgrade: Upgrade, job: Resource): Permission[] {
  return scriptOf(upgrade, job).commands.flatMap(({ verb: command, targets, namespace = job.namespace ?? '' }) =>
    targets.flatMap(({ type, name }) => {
      const api = apisOf(upgrade).find(({ kind, plural }) => type === plural || type === kind.toLowerCase());
      const verb = command === 'get' && name === undefined ? 'list' : VERBS.get(command);
      if (!api || !verb || isComputed(namespace) || isComputed(name ?? '')) return [];
      return [permissionOn(api, verb, { namespace, name: verb === 'create' ? undefined : name })];
    }),
  );
}

function* lateServices(upgrade: Upgrade, job: Resource, step: Step): Generator<Detection> {
  // A Job that issues a certificate names the hosts that it is for, and calls none.
  const images = containersOf(job).map(({ value }) => asString(value.image));
  if (/cert|tls|ssl/i.test([job.name, ...images].join())) return;
  const hosts = hostsGivenTo({ find: (name) => objectAt(upgrade, step.stageEnd, name) }, job);
  const found = hosts.flatMap(({ target, port, path }) => {
    const service = shippedObject(upgrade, target);
    const later = service && stepOf(upgrade, service);
    if (!later || later.moment < step.stageEnd) return [];
    const present = objectAtStart(upgrade, target);
    if (present && (port === undefined || hasPort(present, port) || !hasPort(service, port))) return [];
    const address = `${present ? `port ${port} of ` : ''}${describeResource(service)}`;
    return {
      service,
      path,
      message: `It is given the address of ${address}, which is applied only ${whenLater(later, step)}. If it calls that, it never ends, and the ${upgrade.operation} fails.`,
      fix: `Bring ${describeResource(service)} and its pods up first, in an upgrade with the hook turned off.`,
    };
  });
  for (const { path, message, fix } of uniqueBy(found, ({ service }) => service))
    yield { resource: job, path, message, fix };
}
