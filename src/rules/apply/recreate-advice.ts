import type { Resource } from '../../model/resource';
import { kubectl } from '../../model/words';

interface Deletion {
  /** What deleting the object costs. */
  readonly caveat: string;
  readonly flags?: readonly string[];
}

const CONTROLLER: Deletion = {
  caveat: 'Its pods keep running; afterwards, delete those that the new selector does not match.',
  flags: ['--cascade=orphan'],
};

const DELETIONS: Record<string, Deletion> = {
  Deployment: {
    ...CONTROLLER,
    caveat: 'Its pods keep running; afterwards, delete the ReplicaSets that the new selector does not match.',
  },
  DaemonSet: CONTROLLER,
  ReplicaSet: CONTROLLER,
  StatefulSet: { ...CONTROLLER, caveat: 'Its pods keep running, and its claims stay as they are.' },
  Job: { caveat: 'It then runs again.' },
  Service: { caveat: 'It is unreachable meanwhile, and gets a new address.' },
};

/** For these, deletion is no way through. */
const KEEPERS: Record<string, string> = {
  PersistentVolumeClaim: 'create a claim with another name and copy the data; deleting this one can delete its volume',
  PersistentVolume: 'create a volume with another name and move the claim to it',
  CustomResourceDefinition:
    'export all its objects, delete the CRD, which deletes them, and restore them after the upgrade',
};

/** How to get past a change that the existing object cannot take. `key` is the user's value that causes it. */
export function recreateAdvice(resource: Resource, key?: string): string {
  const keep = key ? `Adjust ${key} so that the field stays as it is` : 'Keep the field as it is';
  if (Object.hasOwn(KEEPERS, resource.kind)) return `${keep}, or ${KEEPERS[resource.kind]}.`;
  const { caveat = '', flags = [] } = DELETIONS[resource.kind] ?? {};
  const sentence = `${keep}, or delete the ${resource.kind} just before the upgrade. ${caveat}`.trim();
  return `${sentence}\n${kubectl('delete', resource, ...flags)}`;
}
