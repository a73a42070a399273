import type { Upgrade } from '../../model/upgrade';
import { kubectl } from '../../model/words';
import type { Prediction } from './predictions';
import { type Deletion, workloadDeletion } from './workload-deletion';

/** By kind: what deleting the object costs. */
const CAVEATS: Record<string, string> = {
  Job: 'It then runs again.',
  Service: 'It is unreachable meanwhile, and gets a new address.',
  Secret: 'Save its data first: a chart that generated it, and keeps it with lookup, then generates it anew.',
};

/** For these, deletion is no way through. */
const KEEPERS: Record<string, string> = {
  PersistentVolumeClaim: 'create a claim with another name and copy the data; deleting this one can delete its volume',
  PersistentVolume: 'create a volume with another name and move the claim to it',
  CustomResourceDefinition:
    'export all its objects, delete the CRD, which deletes them, and restore them after the upgrade',
};

/** How to get past a change that the existing object cannot take. `key` is the user's value that causes it. */
export function recreateAdvice(upgrade: Upgrade, prediction: Prediction, key?: string): string {
  const { kind } = prediction.resource;
  const keep = key ? `Adjust ${key} so that the field stays as it is` : 'Keep the field as it is';
  if (Object.hasOwn(KEEPERS, kind)) return `${keep}, or ${KEEPERS[kind]}.`;
  const { caveat, commands } = workloadDeletion(upgrade, prediction) ?? plainDeletion(prediction);
  return [`${keep}, or delete the ${kind} just before the upgrade. ${caveat}`.trim(), ...commands].join('\n');
}

function plainDeletion({ resource }: Prediction): Deletion {
  return { caveat: CAVEATS[resource.kind] ?? '', commands: [kubectl('delete', resource)] };
}
