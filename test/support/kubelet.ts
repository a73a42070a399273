// A stand-in for the kubelets and the volume provisioner of a cluster. It runs no container: it only writes the status
// that they would, which is all that the real controllers and the scheduler go by.
import { setTimeout as sleep } from 'node:timers/promises';

const PROVISIONER = 'test.invalid/volumes';
const MERGE = { 'content-type': 'application/merge-patch+json' };

/** On a pod, this annotation picks what becomes of it: `ready`, `unready`, `succeeded` or `failed`. */
export const OUTCOME = 'test.invalid/outcome';

/** Registers the nodes and the default StorageClass `standard`, then looks after pods and claims until `stop`. */
export async function startKubelet(request, { nodes = 1 } = {}) {
  for (let number = 1; number <= nodes; number++) await request('POST', '/api/v1/nodes', nodeNamed(`node-${number}`));
  await request('POST', '/apis/storage.k8s.io/v1/storageclasses', {
    metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: PROVISIONER,
    allowVolumeExpansion: true,
  });

  const list = async (plural) => (await request('GET', `/api/v1/${plural}`)).body.items ?? [];
  let started = 0;
  let stopped = false;
  const loop = (async () => {
    while (!stopped) {
      const pods = await list('pods');
      await Promise.all(pods.map((pod) => syncPod(request, pod, () => ++started)));
      for (const claim of await list('persistentvolumeclaims')) await provision(request, claim);
      for (const volume of await list('persistentvolumes')) await reclaim(request, volume);
      // Listing many pods often would leave the controllers no time.
      await sleep(150 + 4 * pods.length);
    }
  })();
  return {
    async stop() {
      stopped = true;
      await loop;
    },
  };
}

function nodeNamed(name) {
  const capacity = { cpu: '64', memory: '256Gi', 'ephemeral-storage': '1Ti', pods: '500' };
  const labels = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };
  const conditions = [{ type: 'Ready', status: 'True' }];
  return { metadata: { name, labels }, status: { capacity, allocatable: capacity, conditions } };
}

async function syncPod(request, pod, nextNumber) {
  const { name, namespace, uid, deletionTimestamp, annotations } = pod.metadata;
  const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  if (!pod.spec.nodeName) return;
  if (deletionTimestamp) return request('DELETE', path, { gracePeriodSeconds: 0, preconditions: { uid } });
  if (pod.status.phase !== 'Pending' || !(await hasItsConfiguration(request, pod))) return;

  const outcome = annotations?.[OUTCOME] ?? (pod.spec.restartPolicy === 'Always' ? 'ready' : 'succeeded');
  await request('PATCH', `${path}/status`, { metadata: { uid }, status: statusOf(pod, outcome, nextNumber()) }, MERGE);
}

/** A kubelet starts no pod while a ConfigMap or Secret that it requires is missing, or lacks the key. */
async function hasItsConfiguration(request, { metadata, spec }) {
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  const users = [
    ...(spec.volumes ?? []),
    ...containers.flatMap(({ env = [], envFrom = [] }) => [...envFrom, ...env.map(({ valueFrom }) => valueFrom ?? {})]),
  ];
  const needs = users.flatMap((user) => [
    ['configmaps', user.configMap ?? user.configMapRef ?? user.configMapKeyRef],
    ['secrets', user.secret ?? user.secretRef ?? user.secretKeyRef],
  ]);
  for (const [plural, reference] of needs) {
    if (!reference || reference.optional) continue;
    const name = reference.name ?? reference.secretName;
    const { status, body } = await request('GET', `/api/v1/namespaces/${metadata.namespace}/${plural}/${name}`);
    if (status !== 200 || (reference.key && body.data?.[reference.key] === undefined)) return false;
  }
  return true;
}

function statusOf(pod, outcome, number) {
  const now = new Date().toISOString();
  const ready = outcome === 'ready';
  const phase = { succeeded: 'Succeeded', failed: 'Failed' }[outcome] ?? 'Running';
  const state =
    phase === 'Running'
      ? { running: { startedAt: now } }
      : { terminated: { exitCode: phase === 'Failed' ? 1 : 0, startedAt: now, finishedAt: now } };
  const condition = (type, holds) => ({ type, status: holds ? 'True' : 'False', lastTransitionTime: now });
  // An address that is reserved for documentation. Endpoints need one, and nothing dials it.
  const ip = `192.0.2.${(number % 254) + 1}`;
  return {
    phase,
    startTime: now,
    podIP: ip,
    podIPs: [{ ip }],
    conditions: [
      ...['PodScheduled', 'Initialized'].map((type) => condition(type, true)),
      ...['ContainersReady', 'Ready'].map((type) => condition(type, ready)),
    ],
    containerStatuses: pod.spec.containers.map(({ name, image }) => ({ name, image, ready, restartCount: 0, state })),
  };
}

/** Makes the volume for a claim. The real controller binds the two. */
async function provision(request, { metadata, spec }) {
  const isOurs = metadata.annotations?.['volume.kubernetes.io/storage-provisioner'] === PROVISIONER;
  if (!isOurs || spec.volumeName) return;
  await request('POST', '/api/v1/persistentvolumes', {
    metadata: { name: `pvc-${metadata.uid}`, annotations: { 'pv.kubernetes.io/provisioned-by': PROVISIONER } },
    spec: {
      accessModes: spec.accessModes,
      capacity: spec.resources.requests,
      storageClassName: spec.storageClassName,
      volumeMode: spec.volumeMode,
      persistentVolumeReclaimPolicy: 'Delete',
      claimRef: { namespace: metadata.namespace, name: metadata.name, uid: metadata.uid },
      hostPath: { path: `/volumes/${metadata.uid}` },
    },
  });
}

async function reclaim(request, { metadata, spec, status }) {
  if (status.phase !== 'Released' || spec.persistentVolumeReclaimPolicy !== 'Delete') return;
  await request('DELETE', `/api/v1/persistentvolumes/${metadata.name}`);
}
