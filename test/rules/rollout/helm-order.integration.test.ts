// The sequence and the verdicts that rest on it, against real Helm 3 and 4, API server and controller manager.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { stepsOf } from '../../../src/analysis/sequence';
import { startCluster } from '../../support/cluster';
import { temporaryChart, temporaryFolder } from '../../support/files';
import { annotated, claim, core, granted, hook, job, rule, workload } from '../../support/hooks';
import { deployment } from '../../support/objects';
import { HELM, execute, reportOf, succeed } from '../../support/programs';
import { upgradeOf } from '../../support/upgrade';

let cluster, auditLog;
beforeAll(async () => {
  const rules = [{ level: 'Metadata', users: ['admin'], verbs: ['create', 'patch', 'delete'] }];
  const audit = temporaryFolder({
    'policy.yaml': { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['RequestReceived'], rules },
  });
  auditLog = join(audit, 'audit.log');
  cluster = await startCluster({
    controllers: true,
    flags: [`--audit-policy-file=${audit}/policy.yaml`, `--audit-log-path=${auditLog}`],
  });
});
afterAll(() => cluster?.stop());

const chartOf = (objects) =>
  temporaryChart(Object.fromEntries(objects.map((object, index) => [`templates/${index}.yaml`, object])));
const RBAC = 'rbac.authorization.k8s.io';

describe.each(['helm3', 'helm4'])('%s', (engine) => {
  async function installed(objects) {
    const namespace = `t-${randomUUID().slice(0, 8)}`;
    const env = { ...cluster.env, HELM_BIN: HELM[engine] };
    await succeed(HELM[engine], ['install', 'shop', chartOf(objects), '-n', namespace, '--create-namespace'], { env });
    const helm = (...args) => execute(HELM[engine], [...args, '-n', namespace], { env });
    /** Our rejections, and whether Helm then succeeds. `patience` is how long it waits for a pod. */
    const compare = async (args, patience = '60s') => {
      const { findings } = await reportOf([...args, '-n', namespace], { env });
      const { code } = await helm(...args, '--timeout', patience);
      return {
        rules: findings.filter(({ effect }) => effect === 'rejected').map((finding) => finding.rule),
        succeeds: code === 0,
      };
    };
    return { namespace, helm, compare };
  }
  const outcome = (id) => ({ rules: id ? [id] : [], succeeds: !id });

  test('writes in the order of the model, in an upgrade, a rollback and an uninstall', async () => {
    const events = 'pre-upgrade,pre-rollback,pre-delete';
    const hooks = [
      hook(core('ConfigMap', 'b'), events),
      hook(core('ServiceAccount', 'c'), events, { weight: -1, policy: 'before-hook-creation,hook-succeeded' }),
      hook(core('ServiceAccount', 'a'), events, { weight: 10 }),
      hook(core('ConfigMap', 'd'), 'post-upgrade,post-rollback,post-delete', { policy: 'hook-succeeded' }),
      hook(core('ConfigMap', 'never'), 'test'),
    ];
    const side = (version, only) => ({
      hooks,
      resources: [
        deployment({ name: 'app' }),
        core('Service', 'web', { spec: { ports: [{ port: 80 }] } }),
        core('ServiceAccount', 'runner'),
        core('ConfigMap', only),
      ].map((object) => annotated(object, { version })),
    });
    const [first, second] = [side('1', 'old'), side('2', 'new')];
    const { namespace, helm } = await installed([...first.resources, ...hooks]);

    for (const [operation, old, next, ...args] of [
      ['upgrade', first, second, chartOf([...second.resources, ...hooks])],
      ['rollback', second, first],
      ['uninstall', first, undefined],
    ]) {
      const before = readFileSync(auditLog, 'utf8').length;
      expect((await helm(operation, 'shop', ...args)).code).toBe(0);
      const written = readFileSync(auditLog, 'utf8')
        .slice(before)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
        .filter(
          ({ userAgent, objectRef }) =>
            /^helm/i.test(userAgent) && objectRef.namespace === namespace && objectRef.resource !== 'secrets',
        )
        .map(({ verb, objectRef }) => `${verb === 'delete' ? verb : 'apply'} ${objectRef.name}`)
        // The model does not list the deletion that comes right before a hook.
        .filter((step, index, all) => step.replace('delete', 'apply') !== all[index + 1]);
      const modelled = stepsOf(upgradeOf({ engine, operation, old, new: next })).map(
        ({ action, object }) => `${action} ${object.name}`,
      );
      expect(withDeletionsSorted(written)).toEqual(withDeletionsSorted(modelled));
    }
  });

  const token = core('Secret', 'token', { stringData: { a: '1' } });
  const reads = { env: [{ name: 'A', valueFrom: { secretKeyRef: { name: 'token', key: 'a' } } }] };
  const asRunner = hook(job({ pod: { serviceAccountName: 'runner' } }));
  const runner = core('ServiceAccount', 'runner');
  const seed = (image) => hook(job({ container: { image } }), 'post-install,post-upgrade', { policy: 'hook-failed' });
  const TOO_LATE = 'needed-object-out-of-order';

  test.concurrent.each([
    ['a hook reads a new Secret', [], [token, hook(job({ container: reads }))], TOO_LATE],
    ['its account has the same weight and a later name', [], [hook(runner), asRunner], TOO_LATE],
    [
      'its account has a lower weight',
      [],
      [hook(runner, 'pre-upgrade', { weight: -1, policy: 'hook-succeeded' }), asRunner],
    ],
    [
      '--wait comes before the post hook',
      [],
      [workload({}, { container: reads }), hook(token, 'post-upgrade')],
      TOO_LATE,
      '--wait',
    ],
    [
      'a Job is left over',
      [seed('tool:1')],
      [seed('tool:2')],
      engine === 'helm3' ? 'hook-left-over' : 'immutable-field-changed',
    ],
  ])('agrees when %s', async (_, old, next, id = undefined, ...flags) => {
    const { compare } = await installed(old);
    expect(await compare(['upgrade', 'shop', chartOf(next), ...flags], id ? '3s' : undefined)).toEqual(outcome(id));
  });

  const role = (resource) => granted('app', [rule('', resource, 'get')], 'Role', { kind: 'Group', name: 'staff' });
  test.concurrent.each([
    ['grants what it holds', role('secrets')],
    ['grants more', role('pods'), 'deployer-lacks-rights'],
    ['creates a new kind', [runner], 'deployer-lacks-rights'],
  ])('agrees when a deployer with few rights %s', async (_, next, id = undefined) => {
    const { namespace, compare } = await installed([]);
    const rights = [
      rule('', 'secrets', '*'),
      ...['roles', 'rolebindings'].map((kind) => rule(RBAC, kind, 'get', 'list', 'create', 'patch')),
    ];
    const items = granted('deployer', rights, 'Role', { kind: 'User', name: 'deployer' });
    await cluster.kubectl(
      ['-n', namespace, 'create', '-f', '-'],
      JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
    );
    expect(await compare(['upgrade', 'shop', chartOf(next), '--kube-as-user', 'deployer'])).toEqual(outcome(id));
  });

  const settings = (more) => core('ConfigMap', 'settings', { data: { a: '1' }, ...more });
  const kept = annotated(token, { 'helm.sh/resource-policy': 'keep' });
  test.concurrent.each([
    ['an image', [deployment()], [deployment({ container: { image: 'shop:2' } })]],
    ['a ConfigMap that became immutable', [settings()], [settings({ immutable: true })], 'immutable-field-changed'],
    ['an object that was kept', [kept], [], engine === 'helm3' ? 'object-not-owned' : undefined],
    [
      'a rollback hook that needs what was removed',
      [token, hook(job({ container: reads }), 'pre-rollback')],
      [],
      TOO_LATE,
    ],
  ])('agrees on the rollback of %s', async (_, old, next, id = undefined) => {
    const { helm, compare } = await installed(old);
    expect((await helm('upgrade', 'shop', chartOf(next))).code).toBe(0);
    expect(await compare(['rollback', 'shop'], '3s')).toEqual(outcome(id));
  });

  test('a claim that grows gets a note, and its rollback is refused', async () => {
    const { namespace, helm, compare } = await installed([claim('data')]);
    await cluster.kubectl(['-n', namespace, 'wait', 'pvc/data', '--for=jsonpath={.status.phase}=Bound']);
    const grown = chartOf([claim('data', '2Gi')]);
    const { code, findings } = await reportOf(['shop', grown, '-n', namespace, '--atomic', '--engine', engine], {
      env: cluster.env,
    });
    expect({ code, findings }).toMatchObject({ code: 0, findings: [{ rule: 'no-way-back', effect: 'note' }] });
    await helm('upgrade', 'shop', grown);
    const resized = JSON.stringify({ status: { capacity: { storage: '2Gi' } } });
    await cluster.kubectl([
      '-n',
      namespace,
      'patch',
      'pvc/data',
      '--subresource=status',
      '--type=merge',
      '-p',
      resized,
    ]);
    expect(await compare(['rollback', 'shop', '1'])).toEqual(outcome('claim-resize-refused'));
  });
});

test('a release named rollback is checked through `upgrade`, and a revision that is not stored is an error', async () => {
  const options = { env: { ...cluster.env, HELM_BIN: HELM.helm4 } };
  const chart = chartOf([core('ConfigMap', 'settings')]);
  await succeed(HELM.helm4, ['install', 'rollback', chart], options);
  expect(await reportOf(['upgrade', 'rollback', chart], options)).toMatchObject({ code: 0, command: 'upgrade' });
  for (const args of [[chart], ['rollback'], ['rollback', '7'], ['nothing']]) {
    await expect(reportOf(['rollback', ...(args[0] === chart ? ['shop'] : []), ...args], options)).rejects.toThrow(
      'exit 2',
    );
  }
});

/** The model gives no order to deletions that follow one another. */
function withDeletionsSorted(steps) {
  const runs = steps.join('\n').split(/^(apply .*)$/m);
  return runs.flatMap((run) => run.split('\n').filter(Boolean).sort());
}
