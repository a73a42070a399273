import type { ApiResource } from '../model/cluster';
import { lazy } from '../util/memoize';
import later from './discovery-later.generated.json?raw';
import fromServers from './discovery.generated.json?raw';
import { NEWEST_MINOR, NEWEST_SERVER_MINOR, OLDEST_MINOR, SERVER_MINORS, minorOf } from './version';

/** A row of discovery, with the first and the last minor version that serve it by default. */
interface ServedApi extends ApiResource {
  readonly first: number;
  readonly last?: number;
}

const servedApis = lazy(() => [fromServers, later].flatMap((rows) => JSON.parse(rows) as ServedApi[]));

const BUILT_IN_GROUPS = new Set([
  ...['', 'apps', 'autoscaling', 'batch', 'extensions', 'policy'],
  ...[
    'admissionregistration',
    'apiextensions',
    'apiregistration',
    'auditregistration',
    'authentication',
    'authorization',
    'certificates',
    'coordination',
    'discovery',
    'events',
    'flowcontrol.apiserver',
    'internal.apiserver',
    'networking',
    'node',
    'rbac.authorization',
    'resource',
    'scheduling',
    'settings',
    'storage',
    'storagemigration',
  ].map((name) => `${name}.k8s.io`),
]);

/** What a server of this version serves with its default settings. */
export function builtInApis(kubeVersion: string): readonly ApiResource[] {
  const minor = Math.min(Math.max(minorOf(kubeVersion), OLDEST_MINOR), NEWEST_MINOR);
  return servedApis()
    .filter(({ first, last = Infinity }) => first <= minor && minor <= last)
    .map(({ apiVersion, kind, plural, namespaced }) => ({ apiVersion, kind, plural, namespaced }));
}

/** Whether Kubernetes itself has, or once had, the group. Others under `k8s.io`, such as Gateway API's, are add-ons. */
export function isBuiltInGroup(group: string): boolean {
  return BUILT_IN_GROUPS.has(group);
}

/** A sentence for the report, when no server of this version was run to build the model. */
export function assumptionAbout(kubeVersion: string): string | undefined {
  const minor = minorOf(kubeVersion);
  if (SERVER_MINORS.includes(minor)) return undefined;
  if (minor > NEWEST_MINOR) {
    return `Kubernetes 1.${minor} is taken to behave as 1.${NEWEST_MINOR}, the newest version modelled`;
  }
  if (minor > NEWEST_SERVER_MINOR)
    return `Kubernetes 1.${minor} is taken to behave as its API's source and release notes say`;
  if (minor < OLDEST_MINOR) {
    return `Kubernetes 1.${minor} is taken to behave as 1.${OLDEST_MINOR}, the oldest version modelled`;
  }
  return `Kubernetes 1.${minor} is taken to serve what its release notes say, and to accept any field that 1.25 or 1.29 does`;
}
