import type { Resource, ResourceRef } from '../../model/resource';
import { asObject, asString } from '../../util/json';
import { memoize } from '../../util/memoize';
import { type FieldPath, startsWithPath, valueAt } from '../../util/path';
import { type Part, containersOf, partsAt, podTemplateOf } from '../pods';
import { containersOfPod, partsOf } from './pod';

/** An object without which a pod does not start. */
export interface Prerequisite {
  readonly target: Omit<ResourceRef, 'apiVersion'>;
  /** Of its name, in the pod. */
  readonly path: FieldPath;
  readonly isPullSecret?: boolean;
}

/** The kind that each field names. */
const IN_SPEC = {
  serviceAccountName: 'ServiceAccount',
  priorityClassName: 'PriorityClass',
  runtimeClassName: 'RuntimeClass',
};
const IN_VOLUME = {
  'secret.secretName': 'Secret',
  'secret.name': 'Secret',
  'configMap.name': 'ConfigMap',
  'persistentVolumeClaim.claimName': 'PersistentVolumeClaim',
  'csi.nodePublishSecretRef.name': 'Secret',
};
const IN_ENVIRONMENT = {
  'valueFrom.secretKeyRef.name': 'Secret',
  'valueFrom.configMapKeyRef.name': 'ConfigMap',
  'secretRef.name': 'Secret',
  'configMapRef.name': 'ConfigMap',
};

export const prerequisitesOf = memoize((workload: Resource): Prerequisite[] => {
  const pod = { spec: asObject(podTemplateOf(workload)?.value.spec) };
  const named = (parts: readonly Part[], fields: Record<string, string>): Prerequisite[] =>
    parts.flatMap(({ value, path }) =>
      Object.entries(fields).flatMap(([field, kind]) => {
        const steps = field.split('.');
        const name = asString(valueAt(value, steps));
        if (!name || valueAt(value, [...steps.slice(0, -1), 'optional']) === true) return [];
        const namespace = kind.endsWith('Class') ? undefined : workload.namespace;
        return [{ target: { kind, namespace, name }, path: [...path, ...steps] }];
      }),
    );
  const volumes = partsOf(pod, 'volumes').filter((volume) => isSetUp(workload, volume));
  return [
    ...named([{ value: pod.spec, path: ['spec'] }], IN_SPEC),
    ...named([...volumes, ...volumes.flatMap((volume) => partsAt(volume, ['projected', 'sources']))], IN_VOLUME),
    ...named(
      containersOfPod(pod).flatMap((each) => [...partsAt(each, ['env']), ...partsAt(each, ['envFrom'])]),
      IN_ENVIRONMENT,
    ),
    ...named(partsOf(pod, 'imagePullSecrets'), { name: 'Secret' }).map((each) => ({ ...each, isPullSecret: true })),
  ];
});

/** Whether a field of a workload lies in a volume that its pods start without. */
export function isInUnusedVolume(workload: Resource, path: FieldPath): boolean {
  const volume = partsAt(podTemplateOf(workload), ['spec', 'volumes']).find((one) => startsWithPath(path, one.path));
  return volume !== undefined && !isSetUp(workload, volume);
}

/** The kubelet sets up only the volumes that a container uses, but the scheduler waits for every claim. */
function isSetUp(workload: Resource, { value }: Part): boolean {
  const uses = containersOf(workload).flatMap((each) => [
    ...partsAt(each, ['volumeMounts']),
    ...partsAt(each, ['volumeDevices']),
  ]);
  return Boolean(value.persistentVolumeClaim) || uses.some((use) => use.value.name === value.name);
}
