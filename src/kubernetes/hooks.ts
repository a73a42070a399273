import { type Resource, annotationOf } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import { valueAt } from '../util/path';

const ARGO_SYNC_PHASES = ['PreSync', 'Sync', 'PostSync'];

function listed(hook: Resource, annotation: string): string[] {
  return (annotationOf(hook, annotation) ?? '').split(',').map((word) => word.trim());
}

/** Such as `pre-upgrade`. */
export function helmEventsOf(hook: Resource): string[] {
  return listed(hook, 'helm.sh/hook').map((event) => event.toLowerCase());
}

/** Argo CD's name for each of Helm's events that it runs. */
const ARGO_PHASES_OF_EVENTS = new Map([
  ['pre-install', 'PreSync'],
  ['pre-upgrade', 'PreSync'],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
  ['pre-delete', 'PreDelete'],
  ['post-delete', 'PostDelete'],
]);

/** Such as `PreSync`. Argo CD reads Helm's annotation only where its own is missing. */
export function argoPhasesOf(hook: Resource): string[] {
  const own = listed(hook, 'argocd.argoproj.io/hook').filter(Boolean);
  return own.length > 0 ? own : helmEventsOf(hook).flatMap((event) => ARGO_PHASES_OF_EVENTS.get(event) ?? []);
}

function integerIn(resource: Resource, annotation: string): number | undefined {
  const text = annotationOf(resource, annotation) ?? '';
  return /^[-+]?\d+$/.test(text) ? Number(text) : undefined;
}

export function weightOf(hook: Resource): number {
  return integerIn(hook, 'helm.sh/hook-weight') ?? 0;
}

export function waveOf(resource: Resource): number {
  return integerIn(resource, 'argocd.argoproj.io/sync-wave') ?? weightOf(resource);
}

/** Whether an install or an upgrade creates the hook, as opposed to a test, a rollback or a removal. */
export function runsOnDeploy(hook: Resource): boolean {
  return (
    helmEventsOf(hook).some((event) => /^(pre|post)-(install|upgrade)$/.test(event)) ||
    listed(hook, 'argocd.argoproj.io/hook').some((phase) => ARGO_SYNC_PHASES.includes(phase))
  );
}

/** The hooks that the operation creates: the new release's, or in an uninstall the old one's. */
export function hooksThatRun({ engine, operation, old, new: next }: Upgrade): Resource[] {
  if (operation === 'uninstall') return old.hooks.filter(runsOnDelete);
  // To Argo CD an install, an upgrade and a rollback are each a sync.
  if (engine.name === 'argocd')
    return next.hooks.filter((hook) => argoPhasesOf(hook).some((phase) => ARGO_SYNC_PHASES.includes(phase)));
  return next.hooks.filter((hook) => helmEventsOf(hook).some((event) => event.endsWith(`-${operation}`)));
}

function runsOnDelete(hook: Resource): boolean {
  return (
    helmEventsOf(hook).some((event) => event.endsWith('-delete')) ||
    listed(hook, 'argocd.argoproj.io/hook').some((phase) => phase.endsWith('Delete'))
  );
}

/** Without the dashes and capitals in which Helm and Argo CD differ. Both default to `beforehookcreation`. */
function deletePoliciesOf(hook: Resource): string[] {
  const policies = ['helm.sh', 'argocd.argoproj.io']
    .flatMap((prefix) => listed(hook, `${prefix}/hook-delete-policy`))
    .filter(Boolean)
    .map((policy) => policy.replaceAll('-', '').toLowerCase());
  return policies.length > 0 ? policies : ['beforehookcreation'];
}

/** Whether the engine deletes the object once the hooks have succeeded. Helm spares CRDs. */
export function isDeletedOnSuccess(hook: Resource): boolean {
  return hook.kind !== 'CustomResourceDefinition' && deletePoliciesOf(hook).includes('hooksucceeded');
}

/** Whether the object stays in the cluster after the hook has succeeded. */
export function outlivesItsRun(hook: Resource): boolean {
  const expires = hook.kind === 'Job' && typeof valueAt(hook.body, 'spec.ttlSecondsAfterFinished') === 'number';
  return !expires && !isDeletedOnSuccess(hook);
}

/** Whether running the hook deletes an object of its name that is already there. Helm spares CRDs. */
export function replacesExisting(hook: Resource): boolean {
  return hook.kind !== 'CustomResourceDefinition' && deletePoliciesOf(hook).includes('beforehookcreation');
}
