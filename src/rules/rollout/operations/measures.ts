// What the autoscalers of Kubernetes and KEDA need of the pods that they measure.
import type { Name } from '../../../analysis/objects';
import { runsWithApp } from '../../../analysis/storage/mounts';
import { type Part, containersOf, podTemplateOf } from '../../../kubernetes/pods';
import type { Resource } from '../../../model/resource';
import { asObject, asString, objectsIn } from '../../../util/json';
import { valueAt } from '../../../util/path';

/** A use of CPU or memory that an autoscaler follows. */
interface Measure {
  readonly resource: string;
  /** Without it, all containers count. */
  readonly container?: string;
  /** It is a share of the request. */
  readonly isUtilization: boolean;
}

/** Why an autoscaler cannot measure its pods. */
export interface Obstacle {
  readonly container: string;
  /** The request that the container lacks. Absent when the container itself is missing. */
  readonly request?: string;
}

export function targetOf({ kind, namespace, body }: Resource): Name | undefined {
  if (kind !== 'HorizontalPodAutoscaler' && kind !== 'ScaledObject') return undefined;
  const target = asObject(valueAt(body, 'spec.scaleTargetRef'));
  return { kind: asString(target.kind) ?? 'Deployment', namespace, name: asString(target.name) ?? '' };
}

/** `filledIn` has the requests that a LimitRange gives to a container without one. */
export function obstaclesTo(autoscaler: Resource, workload: Resource, filledIn: readonly string[]): Obstacle[] {
  const containers = containersOf(workload).filter(runsWithApp);
  const nameOf = ({ value }: Part): string => asString(value.name) ?? '';
  // A limit without a request is the request too.
  const requests = (holder: Part['value'], resource: string): boolean =>
    ['requests', 'limits'].some((field) => valueAt(holder, ['resources', field, resource]));
  return measuresOf(autoscaler).flatMap(({ resource, container, isUtilization }): Obstacle[] => {
    const measured = containers.filter((one) => container === undefined || nameOf(one) === container);
    if (container !== undefined && measured.length === 0) return [{ container }];
    const isOfPod = container === undefined && requests(asObject(podTemplateOf(workload)?.value.spec), resource);
    if (!isUtilization || isOfPod || filledIn.includes(resource)) return [];
    return measured
      .filter(({ value }) => !requests(value, resource))
      .map((one) => ({ container: nameOf(one), request: resource }));
  });
}

function measuresOf({ kind, body }: Resource): Measure[] {
  const { metrics, triggers } = asObject(body.spec);
  if (kind === 'ScaledObject') {
    return objectsIn(triggers).flatMap(({ type, metricType, metadata }) => {
      const { containerName, type: formerType } = asObject(metadata);
      const isUtilization = (metricType ?? formerType) === 'Utilization';
      return type === 'cpu' || type === 'memory'
        ? [{ resource: type, container: asString(containerName) || undefined, isUtilization }]
        : [];
    });
  }
  if (objectsIn(metrics).length === 0) return [{ resource: 'cpu', isUtilization: true }];
  return objectsIn(metrics).flatMap((metric) => {
    const { name, container, target, targetAverageUtilization } = asObject(metric.resource ?? metric.containerResource);
    const isUtilization = Boolean(asObject(target).averageUtilization ?? targetAverageUtilization);
    return typeof name === 'string' ? [{ resource: name, container: asString(container), isUtilization }] : [];
  });
}
