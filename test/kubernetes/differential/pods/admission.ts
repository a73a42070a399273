// Holds the admission rules against the real server: each generated pod is sent as a dry run.
import { podRules } from '../../../../src/rules/rollout/pods';
import { eventually } from '../../../support/programs';
import { findingsOf } from '../../../support/upgrade';
import { randomOf } from '../random';
import { CLASSES, namespaceOf, templateOf } from './admission-cases';
import { create, list, pathFor, send } from './server';

const PODS_IN_A_NAMESPACE = 8;
const DRY_RUN = '?dryRun=All';

/** These are about what happens to a pod that was let in. */
const LATER_RULES = ['container-runs-as-root', 'sysctl-unsafe'];

export async function* admissionTrials(cluster, { seed, pods }) {
  const random = randomOf(seed);
  const rules = podRules.filter(({ id }) => !LATER_RULES.includes(id));
  for (const each of CLASSES) await create(cluster, undefined, each);
  const namespaces = [];
  while (namespaces.length * PODS_IN_A_NAMESPACE < pods) {
    const [namespace, ...contents] = namespaceOf(random, `admission-${namespaces.length}`);
    namespaces.push(namespace);
    await create(cluster, undefined, namespace);
    // The server refuses a LimitRange whose ratio contradicts its bounds, and the namespace then has none.
    for (const object of contents) await send(cluster, namespace.metadata.name, object);
  }
  for (const namespace of namespaces) {
    const { name } = namespace.metadata;
    const live = [namespace, ...CLASSES, ...(await settledContents(cluster, name))];
    for (let count = 0; count < PODS_IN_A_NAMESPACE;) {
      const template = templateOf(random);
      const job = {
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata: { name: 'shop', namespace: name },
        spec: { template },
      };
      // An invalid template is the business of the other differential test.
      if ((await send(cluster, name, job, DRY_RUN)).status !== 201) continue;
      count++;
      const pod = { kind: 'Pod', metadata: { ...template.metadata, name: 'shop' }, spec: template.spec };
      const answer = await send(cluster, name, pod, DRY_RUN);
      const refused = answer.status !== 201;
      const said = findingsOf(rules, { new: job, live, namespace: name }).filter(
        ({ severity }) => severity === 'error',
      );
      const verdict = refused === said.length > 0 ? 'agrees' : refused ? 'miss' : 'false refusal';
      yield { verdict, refused, rules: said.map(({ rule }) => rule), server: answer.body.message, template, live };
    }
  }
  for (const { kind, metadata } of CLASSES) await cluster.request('DELETE', pathFor(kind, undefined, metadata.name));
}

/** The controllers make the default account, and count what each quota has used. */
async function settledContents(cluster, namespace) {
  let contents;
  await eventually(`the controllers in ${namespace}`, async () => {
    const kinds = ['ServiceAccount', 'LimitRange', 'ResourceQuota'];
    contents = (await Promise.all(kinds.map((kind) => list(cluster, kind, namespace)))).flat();
    const quotas = contents.filter(({ kind }) => kind === 'ResourceQuota');
    return contents.some(({ metadata }) => metadata.name === 'default') && quotas.every(({ status }) => status.used);
  });
  return contents;
}
