import { threeWayPatch } from '../../../src/kubernetes/engine/strategic-diff';
import { eventually } from '../../support/programs';

const MERGE = { 'content-type': 'application/merge-patch+json' };
const STRATEGIC = { 'content-type': 'application/strategic-merge-patch+json' };
const APPLY = { 'content-type': 'application/apply-patch+yaml' };

/** The namespaces and the storage class that the starting objects name. */
export async function furnish(cluster) {
  for (const name of ['team', 'limited']) await cluster.request('POST', '/api/v1/namespaces', { metadata: { name } });
  const fast = { metadata: { name: 'fast' }, provisioner: 'disk.example.com', allowVolumeExpansion: true };
  await cluster.request('POST', '/apis/storage.k8s.io/v1/storageclasses', fast);
}

/** The requests that Helm makes for objects of one kind. */
export function clientOf(cluster, { collection, endpoint }) {
  const urlOf = (object) => `${collection}/${object.metadata.name}`;
  const query = (dryRun, manager = 'helm') => `?fieldManager=${manager}${dryRun ? '&dryRun=All' : ''}`;
  const get = async (object) => (await cluster.request('GET', urlOf(object))).body;
  const apply = (object, dryRun) =>
    cluster.request('PATCH', `${urlOf(object)}${query(dryRun)}&fieldValidation=Strict`, object, APPLY);
  const patch = (old, next, live, dryRun, manager = undefined) =>
    cluster.request(
      'PATCH',
      urlOf(old) + query(dryRun, manager),
      threeWayPatch(old, next, live, endpoint.shape),
      STRATEGIC,
    );

  return {
    get,
    apply,
    patch,
    create: (object, serverSide, dryRun) =>
      serverSide ? apply(object, dryRun) : cluster.request('POST', collection + query(dryRun), object),
    remove: (object) => cluster.request('DELETE', `${urlOf(object)}?gracePeriodSeconds=0&propagationPolicy=Background`),

    /** Brings an object to the state that it has in a healthy cluster. */
    async settle(object) {
      if (object.kind === 'PersistentVolumeClaim') {
        await cluster.request(
          'PATCH',
          urlOf(object),
          { spec: { volumeName: object.spec.volumeName || 'bound' } },
          MERGE,
        );
        const status = { phase: 'Bound', capacity: { storage: object.spec.resources.requests.storage } };
        await cluster.request('PATCH', `${urlOf(object)}/status`, { status }, MERGE);
      }
      if (object.kind === 'CustomResourceDefinition') {
        const isEstablished = ({ type, status }) => type === 'Established' && status === 'True';
        await eventually('the CRD', async () => (await get(object)).status.conditions?.some(isEstablished));
      }
      return get(object);
    },
  };
}
