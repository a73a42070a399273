// Holds the scheduling rules against the real controllers and scheduler: each generated rollout is carried out.
import { setTimeout as sleep } from 'node:timers/promises';
import { podRules } from '../../../../src/rules/rollout/pods';
import { eventually } from '../../../support/programs';
import { findingsOf } from '../../../support/upgrade';
import { randomOf } from '../random';
import { rolloutOf } from './rollout-cases';
import { create, list, pathFor } from './server';

const BATCH = 80;
const KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job'];

/** The scheduler tries a pod again after ten seconds at most, so a rollout that stands still for longer is stuck. */
const STUCK_AFTER = 11_000;

/** A controller that a quota has refused backs off for longer. */
const SURELY_STUCK_AFTER = 45_000;

const rules = podRules.filter(({ id }) => id !== 'daemonset-leaves-nodes');

export async function* rolloutTrials(cluster, { seed, rollouts }) {
  const random = randomOf(seed);
  for (let [done, made] = [0, 0]; done < rollouts;) {
    const size = Math.min(BATCH, 2 * (rollouts - done));
    const batch = Array.from({ length: size }, () => rolloutOf(random, `rollout-${made++}`));
    await Promise.all(batch.map((trial) => setUp(cluster, trial)));
    // Only a release that is up can be upgraded.
    const isUp = await settle(
      cluster,
      batch.filter(({ old }) => old),
      () => 2500,
    );
    const trials = batch.filter((trial) => !trial.old || isUp.has(trial)).slice(0, rollouts - done);
    for (const trial of trials) trial.said = await predictions(cluster, trial);
    await Promise.all(trials.map((trial) => upgrade(cluster, trial)));
    const finished = await settle(cluster, trials, ({ said }) =>
      said.every(({ level }) => level) ? STUCK_AFTER : SURELY_STUCK_AFTER,
    );
    for (const trial of trials) {
      const stuck = !finished.has(trial);
      const verdicts = trial.said.map(({ view, level }) => [view, verdictOf(level, stuck)]);
      yield { ...trial, stuck, verdicts: Object.fromEntries(verdicts) };
    }
    done += trials.length;
    await Promise.all(batch.map((trial) => tearDown(cluster, trial)));
  }
}

function verdictOf(level, stuck) {
  if (level === 'warning') return 'depends on where pods land';
  if (stuck === (level === 'error')) return 'agrees';
  return stuck ? 'miss' : 'false refusal';
}

async function setUp(cluster, { name, nodes, objects, old }) {
  await create(cluster, undefined, { kind: 'Namespace', metadata: { name } });
  for (const node of nodes) await create(cluster, undefined, node);
  await eventually('the default account', async () => (await list(cluster, 'ServiceAccount', name)).length > 0);
  for (const object of objects) await create(cluster, name, object);
  // A pod that is made before the quota's first count slips past it, and is missing from its status.
  await eventually('the quota to count the pods', async () =>
    (await list(cluster, 'ResourceQuota', name)).every(({ status }) => status.used),
  );
  if (old) await create(cluster, name, old);
}

/** What the rules say with the cluster to read, and with only the nodes and the other objects in files. */
async function predictions(cluster, { name, nodes, objects, old, new: next }) {
  const inNamespace = (object) => ({ ...object, metadata: { ...object.metadata, namespace: name } });
  const kinds = ['Pod', 'ResourceQuota', 'PersistentVolumeClaim', next.kind];
  const live = (await Promise.all(kinds.map((kind) => list(cluster, kind, name)))).flat();
  const views = { cluster: { live: [...nodes, ...live] }, files: { objects: [...nodes, ...objects.map(inNamespace)] } };
  return Object.entries(views).map(([view, around]) => {
    const findings = findingsOf(rules, {
      namespace: name,
      old: old && inNamespace(old),
      new: inNamespace(next),
      ...around,
    });
    const level = ['error', 'warning'].find((each) => findings.some(({ severity }) => severity === each));
    const pods = live
      .filter(({ kind }) => kind === 'Pod')
      .map(({ metadata, spec }) => `${metadata.name} on ${spec.nodeName}`);
    return { view, level, pods, findings: findings.map(({ rule, message }) => `${rule}: ${message}`) };
  });
}

async function upgrade(cluster, { name, old, new: next }) {
  if (!old) return create(cluster, name, next);
  const { status, body } = await cluster.request('PUT', pathFor(next.kind, name, 'shop'), next);
  if (status !== 200) throw new Error(`could not update ${name}: ${body.message}`);
}

function isComplete({ kind, metadata, spec, status }) {
  if (kind === 'Job') return status.succeeded === 1;
  const counts =
    kind === 'DaemonSet'
      ? [status.desiredNumberScheduled, status.updatedNumberScheduled, status.numberReady]
      : [spec.replicas, status.replicas, status.updatedReplicas, status.readyReplicas];
  return status.observedGeneration === metadata.generation && counts.every((count = 0) => count === counts[0]);
}

/** The trials whose rollouts end. It waits until no pod has changed for as long as any open trial asks. */
async function settle(cluster, trials, patienceFor) {
  for (let [state, since] = ['', Date.now()]; ; await sleep(400 + 15 * trials.length)) {
    const workloads = (await Promise.all(KINDS.map((kind) => list(cluster, kind)))).flat();
    const pods = await list(cluster, 'Pod');
    const isDone = (trial) =>
      workloads.some((each) => each.metadata.namespace === trial.name && isComplete(each)) &&
      pods.every(
        ({ metadata, status }) =>
          metadata.namespace !== trial.name || (status.phase !== 'Pending' && !metadata.deletionTimestamp),
      );
    const now = [...workloads, ...pods].map(({ metadata }) => metadata.resourceVersion).join();
    if (now !== state) [state, since] = [now, Date.now()];
    const patience = Math.max(500, ...trials.filter((trial) => !isDone(trial)).map(patienceFor));
    if (Date.now() - since >= patience) return new Set(trials.filter(isDone));
  }
}

async function tearDown(cluster, { name, nodes, new: next }) {
  for (const kind of [next.kind, 'ReplicaSet', 'Pod', 'PersistentVolumeClaim'])
    await cluster.request('DELETE', pathFor(kind, name), { gracePeriodSeconds: 0, propagationPolicy: 'Background' });
  for (const node of nodes) await cluster.request('DELETE', pathFor('Node', undefined, node.metadata.name));
}
