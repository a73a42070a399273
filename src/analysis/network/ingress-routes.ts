// The hosts and paths that Ingresses claim. It takes any list of objects: one release's, or a whole cluster's.
import { partsAt } from '../../kubernetes/pods';
import { type Resource, annotationOf, groupOf, keyOf } from '../../model/resource';
import { groupBy, uniqueBy } from '../../util/collections';
import { asObject, asString } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';

export const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

export interface IngressRoute {
  readonly ingress: Resource;
  /** Where the Ingress has it. */
  readonly field: FieldPath;
  /** Empty for any host. */
  readonly host: string;
  readonly path: string;
  readonly isExact: boolean;
  /** Equal for routes that lead to the same Service and port. */
  readonly backend: string;
}

/** With one of these, a controller tells Ingresses of one host and path apart. */
const SHARING_ANNOTATION =
  /\/(?:canary|mergeable-ingress-type|router\.(?:entrypoints|priority)|group\.order|listen-ports)$/;

export function isIngress({ apiVersion, kind }: Resource): boolean {
  return kind === 'Ingress' && ['networking.k8s.io', 'extensions'].includes(groupOf(apiVersion));
}

export function ingressClassOf(ingress: Resource): string | undefined {
  return (
    asString(valueAt(ingress.body, 'spec.ingressClassName')) || annotationOf(ingress, CLASS_ANNOTATION) || undefined
  );
}

export function isDefaultClass(ingressClass: Resource): boolean {
  return annotationOf(ingressClass, 'ingressclass.kubernetes.io/is-default-class') === 'true';
}

export function routesOf(ingress: Resource): IngressRoute[] {
  return partsAt({ value: ingress.body, path: [] }, ['spec', 'rules']).flatMap((rule) =>
    partsAt(rule, ['http', 'paths']).map(({ value, path }) => ({
      ingress,
      field: path,
      host: asString(rule.value.host) ?? '',
      path: asString(value.path) || '/',
      isExact: value.pathType === 'Exact',
      backend: JSON.stringify([ingress.namespace, value.backend]),
    })),
  );
}

/** `shop.example.com/api`. */
export function describeRoute({ host, path }: IngressRoute): string {
  return `${host || '*'}${path}`;
}

/** The routes that one controller gets from several Ingresses, a group for each host and path. */
export function clashingRoutes(objects: readonly Resource[]): IngressRoute[][] {
  const defaultClass = objects.find((object) => object.kind === 'IngressClass' && isDefaultClass(object))?.name;
  const claimOf = (route: IngressRoute): string =>
    JSON.stringify([
      ingressClassOf(route.ingress) ?? defaultClass,
      describeRoute(route),
      route.isExact,
      sharingOf(route.ingress),
    ]);
  return [...groupBy(objects.filter(isIngress).flatMap(routesOf), claimOf).values()]
    .map((routes) => uniqueBy(routes, ({ ingress }) => keyOf(ingress)))
    .filter((routes) => routes.length > 1);
}

function sharingOf({ body }: Resource): unknown[] {
  const annotations = valueAt(body, 'metadata.annotations');
  return Object.entries(asObject(annotations))
    .filter(([name, value]) => SHARING_ANNOTATION.test(name) && value !== 'false')
    .sort();
}
