import { listAll, lookUp } from '../../../analysis/lookup';
import { isPlaceholder } from '../../../analysis/placeholders';
import { claimsByPod } from '../../../analysis/pods/nodes';
import { type PodStart, changedStartsOf, objectsAt } from '../../../analysis/pods/starts';
import { shippedObject } from '../../../analysis/sequence';
import { valuesKeyBehind } from '../../../analysis/values-keys';
import { partsAt } from '../../../kubernetes/pods';
import type { Resource } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { uniqueBy } from '../../../util/collections';
import { asString } from '../../../util/json';
import { type FieldPath, formatPath, valueAt } from '../../../util/path';
import { didYouMean } from '../../../util/suggest';
import type { Rule } from '../../rule';
import { podFinding } from './findings';

/** The class that a claim, which does not exist yet, asks for. */
interface Request {
  readonly start: PodStart;
  readonly resource: Resource;
  readonly path: FieldPath;
  readonly name: string;
}

export const storageClassMissing: Rule = {
  id: 'storage-class-missing',
  surface: 'manifest',
  effect: 'regression',
  title: 'A new claim asks for a storage class that does not exist',
  explanation:
    'The server accepts the claim, and nothing provisions it. A volume of that class that is there already counts. ' +
    'This needs a cluster to be checked.',
  example: 'The chart turns persistence on, with a default class gp2 that your cluster lacks.',
  remedy: "Set the chart's storage class to one that the cluster has.",
  *needs(upgrade) {
    const requests = requestsOf(upgrade);
    if (requests.length > 0) yield { kind: 'StorageClass' };
    if (requests.some((request) => isAbsent(upgrade, request))) yield { kind: 'PersistentVolume' };
  },
  *check(upgrade) {
    if (!upgrade.cluster.live) return;
    for (const request of requestsOf(upgrade).filter((each) => isAbsent(upgrade, each))) {
      const { start, resource, path, name } = request;
      const volumes = objectsAt(upgrade, Infinity, { kind: 'PersistentVolume' });
      if (volumes.some(({ body }) => valueAt(body, 'spec.storageClassName') === name)) continue;
      const classes = listAll(upgrade, { kind: 'StorageClass' }).objects.map((each) => each.name);
      const key = valuesKeyBehind(upgrade, resource, path);
      const finding = podFinding(upgrade, start, {
        path: [],
        cause: `The cluster has no StorageClass ${name}, so the claim is never bound and its pod stays Pending.`,
        fix: `Set ${key ?? 'the class'} to one that the cluster has${didYouMean(name, classes) || '.'}`,
        isDoubtful:
          !listAll(upgrade, { kind: 'PersistentVolume' }).isComplete || upgrade.circumstances.unseen !== undefined,
        isElsewhere: true,
      });
      yield { ...finding, resource, path };
    }
  },
};

function isAbsent(upgrade: Upgrade, { name }: Request): boolean {
  const storageClass = { kind: 'StorageClass', name };
  return !shippedObject(upgrade, storageClass) && lookUp(upgrade, storageClass).status === 'absent';
}

function requestsOf(upgrade: Upgrade): Request[] {
  const requests = changedStartsOf(upgrade).flatMap((start) => {
    const { workload } = start;
    const isNew = (name: string): boolean =>
      !lookUp(upgrade, { kind: 'PersistentVolumeClaim', namespace: workload.namespace, name }).object;
    const fresh = (claimsByPod(start)[0] ?? []).filter(isNew);
    const shipped = fresh.flatMap(
      (name) => shippedObject(upgrade, { kind: 'PersistentVolumeClaim', namespace: workload.namespace, name }) ?? [],
    );
    const templates =
      start.pods === 'created' && fresh.length > 0
        ? partsAt({ value: workload.body, path: [] }, ['spec', 'volumeClaimTemplates'])
        : [];
    return [
      ...shipped.map((resource) => ({ resource, at: [] })),
      ...templates.map(({ path }) => ({ resource: workload, at: path })),
    ].flatMap(({ resource, at }) => {
      const path = [...at, 'spec', 'storageClassName'];
      const name = asString(valueAt(resource.body, path));
      return name && !isPlaceholder(name) ? [{ start, resource, path, name }] : [];
    });
  });
  return uniqueBy(requests, ({ resource, path }) => `${resource.kind} ${resource.name} ${formatPath(path)}`);
}
