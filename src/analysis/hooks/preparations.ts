// A chart's own hook may prepare the way. A rule asks here before it calls something an error.
import { hasWord } from '../../deprecations/uses/scripts';
import { meetsAll } from '../../kubernetes/label-selector';
import { podTemplateOf } from '../../kubernetes/pods';
import type { Grant } from '../../kubernetes/rbac/access';
import { allowedBy, thoseAllowing } from '../../kubernetes/rbac/permissions';
import type { ApiResource } from '../../model/cluster';
import type { Finding } from '../../model/finding';
import { type Resource, describeResource } from '../../model/resource';
import { type Upgrade, objectsOf } from '../../model/upgrade';
import { asObject } from '../../util/json';
import { memoize } from '../../util/memoize';
import { valueAt } from '../../util/path';
import type { Name } from '../objects';
import { referencesOf } from '../references';
import { accountNameOf, apiOf, grantsAt, permissionOn } from '../rights';
import { objectAtStart, shippedObject, stepOf, stepsOn } from '../sequence';
import { rolloutsOf } from '../sequence/rollouts';
import { runsOnce } from '../sequence/stages';
import { type KubectlCommand, isComputed } from './kubectl-commands';
import { scriptOf } from './scripts';

export type Action = 'create' | 'update' | 'label' | 'delete' | 'keep' | 'migrate' | 'restart';

/** How to tell that a hook does something. */
interface Signs {
  /** The kubectl commands that do it, and what they must then hold. */
  readonly commands: readonly string[];
  readonly holding?: RegExp;
  /** The rights, of which it takes one. */
  readonly verbs: readonly string[];
  readonly subresource?: string;
  /** Completes "relies on the hook to". */
  readonly says: string;
}

const WRITES = ['patch', 'update'];

const ACTIONS: Record<Action, Signs> = {
  create: { commands: ['create', 'apply'], verbs: ['create'], says: 'create' },
  update: { commands: ['apply', 'replace', 'patch', 'set env', 'set image'], verbs: WRITES, says: 'update' },
  label: { commands: ['label', 'patch'], verbs: WRITES, says: 'label' },
  delete: { commands: ['delete'], verbs: ['delete', 'deletecollection'], says: 'delete' },
  keep: {
    commands: ['annotate', 'patch'],
    holding: /resource-policy\W.*keep|Prune=false|prune\W+disabled/,
    verbs: WRITES,
    says: 'turn off the deletion of',
  },
  migrate: {
    commands: ['patch'],
    holding: /storedVersions/,
    verbs: WRITES,
    subresource: 'status',
    says: 'migrate the stored versions of',
  },
  restart: { commands: ['rollout restart', 'scale', 'delete'], verbs: [...WRITES, 'delete'], says: 'restart' },
};

export interface Preparation {
  readonly hook: Resource;
  readonly action: Action;
  readonly target: Name;
  readonly shownBy: 'command' | 'rights';
  /** The hook or its role names this very object. */
  readonly isNamed: boolean;
}

/** The Jobs and Pods that the operation starts, hooks or not. */
export const jobsThatRun = memoize((upgrade: Upgrade): Resource[] =>
  rolloutsOf(upgrade)
    .filter(({ workload, pods }) => pods === 'created' && runsOnce(workload))
    .map(({ workload }) => workload),
);

/**
 * The hook that does this to the object in time, which is by the moment `before`. By default that is when the engine
 * itself comes to the object, or never. For what a pod needs, pass `deadlineOf` its workload.
 */
export function preparationOf(
  upgrade: Upgrade,
  action: Action,
  target: Name,
  before?: number,
): Preparation | undefined {
  const limit = before ?? stepsOn(upgrade, target)[0]?.moment ?? Infinity;
  const found = jobsThatRun(upgrade)
    .filter((hook) => (stepOf(upgrade, hook)?.stageEnd ?? Infinity) <= limit)
    .flatMap((hook) => preparationBy(upgrade, hook, action, target) ?? []);
  return found.find(({ isNamed }) => isNamed) ?? found[0];
}

/** The release's Jobs that create this very object, be it too late or in a hook that does not run. */
export function jobsThatCreate(upgrade: Upgrade, target: Name): Resource[] {
  const jobs = new Set([...jobsThatRun(upgrade), ...upgrade.new.hooks.filter(runsOnce)]);
  return [...jobs].filter((job) => preparationBy(upgrade, job, 'create', target)?.isNamed);
}

/** A finding as it is, or where a hook prepares the way, as a warning that says what it relies on. */
export function unlessPrepared<Found extends Pick<Finding, 'message' | 'fix'>>(
  found: Found,
  preparation: Preparation | undefined,
): Found & Partial<Pick<Finding, 'effect'>> {
  if (!preparation) return found;
  const { hook, action, target, shownBy } = preparation;
  const deed = `${ACTIONS[action].says} ${describeResource({ apiVersion: '', ...target })}`;
  const proof = shownBy === 'command' ? 'as its command shows' : 'as its rights suggest';
  return {
    ...found,
    effect: 'breaking',
    message: `This relies on the chart's ${describeResource(hook)} to ${deed}, ${proof}. Otherwise: ${found.message}`,
    fix: `Leave the chart's hooks on. ${found.fix ? `Without them: ${found.fix}` : ''}`.trim(),
  };
}

/** Whether one hook does this to the object, whenever it runs. */
export function preparationBy(upgrade: Upgrade, hook: Resource, action: Action, target: Name): Preparation | undefined {
  const api = apiOf(upgrade, target);
  if (!api) return undefined;
  const { text, commands } = scriptOf(upgrade, hook);
  const signs = ACTIONS[action];
  const resource = signs.subresource ? `${api.plural}/${signs.subresource}` : api.plural;
  const wanted = signs.verbs.map((verb) => ({ ...permissionOn(api, verb, target), resource }));
  const grants = thoseAllowing(wanted, grantsOfHook(upgrade, hook));
  if (grants.length === 0 && hasOnlyChartRights(upgrade, hook)) return undefined;

  const isNamed = hasWord(text, target.name) || grants.some(({ name }) => name === target.name);
  const fitting = commands.filter(
    ({ verb, text }) => signs.commands.includes(verb) && (signs.holding?.test(text) ?? true),
  );
  const aims = fitting.map((command) => aimOf(upgrade, command, hook, api, target));
  const found = { hook, action, target, isNamed };
  if (aims.includes('it')) return { ...found, shownBy: 'command', isNamed: true };
  if (!isNamed && rivalsOf(upgrade, target).some((name) => hasWord(text, name))) return undefined;
  if (aims.includes('its kind') || (isNamed && aims.includes('anything'))) return { ...found, shownBy: 'command' };

  // A script that is written out does what it says. Only for a program, or for files, do the rights speak.
  const isOpaque = commands.every(({ verb }) => verb === 'get' || verb === 'wait') || aims.includes('anything');
  const telling = grants.some((grant) => isNamed || isMeantFor(upgrade, hook, grant, action));
  return isOpaque && telling ? { ...found, shownBy: 'rights' } : undefined;
}

/** A hook that does not run is given the rights that the chart would give it. */
function grantsOfHook(upgrade: Upgrade, hook: Resource): Grant[] {
  const step = stepOf(upgrade, hook);
  return step ? grantsAt(upgrade, step.stageEnd, hook) : grantsAt(withAllHooks(upgrade), Infinity, hook);
}

const withAllHooks = memoize((upgrade: Upgrade): Upgrade => {
  const resources = [...upgrade.new.resources, ...upgrade.new.hooks];
  return { ...upgrade, new: { ...upgrade.new, resources, hooks: [] } };
});

/** Nobody else binds an account that the chart makes, so what its roles lack, the hook cannot do. */
function hasOnlyChartRights(upgrade: Upgrade, hook: Resource): boolean {
  return shippedObject(upgrade, accountNameOf(hook)) !== undefined;
}

/** The other objects of the kind that the release has or uses. A hook that names one of those is about that one. */
function rivalsOf(upgrade: Upgrade, { kind, name }: Name): string[] {
  const objects = [...objectsOf(upgrade.old), ...objectsOf(upgrade.new)];
  const used = objects.filter(podTemplateOf).flatMap((workload) => referencesOf(workload).map(({ target }) => target));
  return [...objects, ...used]
    .filter((other) => other.kind === kind && ![name, upgrade.releaseName, upgrade.namespace].includes(other.name))
    .map((other) => other.name);
}

/** How surely a command is aimed at the object. */
function aimOf(
  upgrade: Upgrade,
  { targets, namespace, selector, readsFiles, text }: KubectlCommand,
  hook: Resource,
  api: ApiResource,
  target: Name,
): 'it' | 'its kind' | 'anything' | undefined {
  if (readsFiles) return api.kind === 'CustomResourceDefinition' && /crd/i.test(text) ? 'its kind' : 'anything';
  const where = namespace ?? hook.namespace ?? '';
  if (api.namespaced && !isComputed(where) && where !== target.namespace) return undefined;
  const names = targets
    .filter(({ type }) => [api.kind.toLowerCase(), api.plural].includes(type))
    .map(({ name }) => name);
  if (names.includes(target.name)) return 'it';
  if (names.includes(undefined) && !isComputed(selector ?? ''))
    return selects(upgrade, selector, target) ? 'it' : undefined;
  if (names.some((name) => isComputed(name ?? '$'))) return 'its kind';
  return targets.some(({ type }) => isComputed(type)) ? 'anything' : undefined;
}

/** Only the equalities of a selector are read. */
function selects(upgrade: Upgrade, selector: string | undefined, target: Name): boolean {
  const equalities = [...(selector ?? '').matchAll(/(?:^|,)\s*([\w./-]+)==?([\w.-]*)/g)];
  return meetsAll(
    asObject(valueAt(objectAtStart(upgrade, target)?.body, 'metadata.labels')),
    equalities.map(([, key = '', value = '']) => ({ key, operator: 'In', values: [value] })),
  );
}

/** A right says what a hook is for only if it is narrow, and is not simply that of the application. */
function isMeantFor(upgrade: Upgrade, hook: Resource, grant: Grant, action: Action): boolean {
  const account = accountNameOf(hook).name;
  const isShared = rolloutsOf(upgrade).some(
    ({ workload }) => !runsOnce(workload) && accountNameOf(workload).name === account,
  );
  if (grant.resource === '*' || (isShared && !upgrade.new.hooks.includes(grant.binding))) return false;
  // A hook that may also create such objects is there to apply them.
  return action !== 'keep' || !allowedBy(grantsOfHook(upgrade, hook))({ ...grant, verb: 'create' });
}
