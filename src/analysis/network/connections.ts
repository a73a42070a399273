// Who calls which pods, as far as the objects show.
import { podTemplateOf } from '../../kubernetes/pods';
import { type Resource, describeResource } from '../../model/resource';
import { asString } from '../../util/json';
import { valueAt } from '../../util/path';
import type { Objects } from '../objects';
import { referencesOf } from '../references';
import { matchesIn, selectionsOf } from '../selectors';
import { type ServicePort, podPortFor, servicePortAt, servicePortsOf, workloadsBehind } from './endpoints';
import { hostsGivenTo } from './hosts';
import { type Port, isService, portsOf } from './ports';

export interface Connection {
  /** The workload that calls, or the route, monitor, webhook or Service through which others do. */
  readonly source: Resource;
  /** Who opens it: the source's pods, a controller's that is not in sight, or a client outside the cluster. */
  readonly from: 'source' | 'elsewhere' | 'outside';
  readonly target: Resource;
  readonly port: Port;
  /** For people: `Service team/shop`. */
  readonly through?: string;
}

export const ROUTE_KIND = /^(?:Ingress|HTTPProxy|\w*Route(?:TCP|UDP)?)$/;
const CALLED_BY_SERVER = /WebhookConfiguration$|^APIService$/;
export const MONITOR_KIND = /(?:Monitor|Monitoring|Scrape)$/;

export function connectionsAmong(objects: Objects): Connection[] {
  return objects.all.flatMap((source) => {
    if (podTemplateOf(source)) {
      // Pods that are told their own address rarely call it, but for the members of a StatefulSet.
      return [
        ...callsOf(objects, source).filter(({ target }) => target !== source || source.kind === 'StatefulSet'),
        ...scrapesOf(source),
      ];
    }
    if (ROUTE_KIND.test(source.kind) || CALLED_BY_SERVER.test(source.kind)) return backendsOf(objects, source);
    if (MONITOR_KIND.test(source.kind)) return monitoredBy(objects, source);
    const isExposed =
      isService(source) && ['LoadBalancer', 'NodePort'].includes(asString(valueAt(source.body, 'spec.type')) ?? '');
    return isExposed ? through(objects, { source, from: 'outside' }, source, servicePortsOf(source)) : [];
  });
}

function through(
  objects: Objects,
  origin: Pick<Connection, 'source' | 'from'>,
  service: Resource,
  ports: readonly ServicePort[],
): Connection[] {
  return workloadsBehind(service, objects.all).flatMap((target) =>
    ports.flatMap((servicePort) => {
      const port = podPortFor(target, servicePort);
      return port ? [{ ...origin, target, port, through: describeResource(service) }] : [];
    }),
  );
}

/** An address without a port means the Service's only one, or else that of HTTP or HTTPS. */
function portsMeant(service: Resource, port: string | number | undefined): ServicePort[] {
  const all = servicePortsOf(service);
  if (port === undefined && all.length === 1) return all;
  const meant =
    port === undefined ? (servicePortAt(service, 80) ?? servicePortAt(service, 443)) : servicePortAt(service, port);
  return meant ? [meant] : [];
}

function callsOf(objects: Objects, source: Resource): Connection[] {
  return hostsGivenTo(objects, source).flatMap(({ target, port }) => {
    const service = objects.find(target);
    return service ? through(objects, { source, from: 'source' }, service, portsMeant(service, port)) : [];
  });
}

function backendsOf(objects: Objects, source: Resource): Connection[] {
  return referencesOf(source).flatMap(({ target, port }) => {
    const service = target.kind === 'Service' ? objects.find(target) : undefined;
    return service ? through(objects, { source, from: 'elsewhere' }, service, portsMeant(service, port)) : [];
  });
}

function monitoredBy(objects: Objects, source: Resource): Connection[] {
  const origin = { source, from: 'elsewhere' } as const;
  return selectionsOf(source).flatMap((selection) =>
    matchesIn(objects.all, selection).flatMap((target) =>
      selection.ports.flatMap(({ port: wanted }) => {
        if (isService(target)) return through(objects, origin, target, portsMeant(target, wanted));
        const port = portsOf(target).find(({ name, number }) => name === wanted || number === wanted);
        return port ? [{ ...origin, target, port }] : [];
      }),
    ),
  );
}

/** Prometheus' annotations on a pod. */
function scrapesOf(target: Resource): Connection[] {
  const annotation = (name: string): string | undefined =>
    asString(valueAt(podTemplateOf(target)?.value, ['metadata', 'annotations', `prometheus.io/${name}`]));
  const number = Number(annotation('port'));
  if (annotation('scrape') !== 'true' || !number) return [];
  const port = portsOf(target).find((one) => one.number === number) ?? { number, protocol: 'TCP' };
  return [{ source: target, from: 'elsewhere', target, port }];
}
