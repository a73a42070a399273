import type { Resource } from '../model/resource';
import { scalarsOf } from '../util/path';

/** How operators name the kinds that stand for a data store, or for a part of one. */
const STATEFUL_KIND =
  /(?:Cluster|Database|DB|Bucket|Volume|Topic|Queue|Stream|Tenant|Instance|Installation|Failover|NodePool|Filesystem)$|^(?:Kafka|Elasticsearch|Keycloak|Prometheus|Redis|Vault|postgresql)$|Postgres|MySQL|Mongo/;

/** The fields by which any kind asks for disks, or for servers of its own. */
const STATEFUL_FIELD = /^(?:storage|persist|volumeClaim|dataVolume|disk|replicas$|instances$|members$)/i;

/** Whether a custom resource seems to stand for stored data or running servers, and not for a mere setting. */
export function standsForState({ kind, body }: Resource): boolean {
  if (STATEFUL_KIND.test(kind)) return true;
  // A policy or a template describes other objects, deep down.
  return scalarsOf(body.spec).some(([path]) => path.slice(0, 3).some((step) => STATEFUL_FIELD.test(String(step))));
}
