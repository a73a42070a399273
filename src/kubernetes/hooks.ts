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
  if (engine.name === 'argocd') return next.hooks.filter(runsOnDeploy);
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

/** Whether the object stays in the cluster after the hook has succeeded. */
export function outlivesItsRun(hook: Resource): boolean {
  if (hook.kind === 'CustomResourceDefinition') return true;
  if (hook.kind === 'Job' && typeof valueAt(hook.body, 'spec.ttlSecondsAfterFinished') === 'number') return false;
  return !deletePoliciesOf(hook).includes('hooksucceeded');
}

/** Whether running the hook deletes an object of its name that is already there. Helm spares CRDs. */
export function replacesExisting(hook: Resource): boolean {
  return hook.kind !== 'CustomResourceDefinition' && deletePoliciesOf(hook).includes('beforehookcreation');
}
