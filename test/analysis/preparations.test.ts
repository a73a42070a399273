import { describe, expect, test } from 'vitest';
import { preparationOf } from '../../src/analysis/hooks/preparations';
import { immutableFieldChanged } from '../../src/rules/apply/immutable-field';
import { dataDeleted } from '../../src/rules/lifecycle/data-deleted';
import { brief, claim, core, hook, preparing, rule } from '../support/hooks';
import { deployment, reselected } from '../support/objects';
import { findingsOf, upgradeOf } from '../support/upgrade';

const DELETES = [rule('apps', 'deployments', 'get', 'delete')];
const sh = (script) => ({ command: ['sh', '-c', script] });
const labelled = { metadata: { labels: { app: 'shop' } } };

describe('a hook that deletes the workload first', () => {
  const effectWith = (hooks) => {
    const other = deployment({ name: 'worker' });
    const parts = { old: [deployment(labelled), other], new: { resources: [reselected(labelled), other], hooks } };
    return findingsOf([immutableFieldChanged], parts).map(({ effect }) => effect);
  };

  test.each([
    ['a command', { command: ['kubectl', 'delete', 'deploy/shop'] }],
    [
      'the arguments of a kubectl image',
      { image: 'kubectl:1', args: ['-n', 'team', 'delete', 'deployments.apps', 'shop'] },
    ],
    ['a script', sh('set -e\nif kubectl get deploy shop; then\n  kubectl delete \\\n deployment shop 2>&1\nfi')],
    ['a variable', { ...sh('kubectl delete deployment "$NAME"'), env: [{ name: 'NAME', value: 'shop' }] }],
    ['a selector', sh('kubectl delete deployment -l app=shop')],
    ['a loop', sh('for d in $(kubectl get deploy -o name); do kubectl delete deployment $d; done')],
    ['a pipe', sh('kubectl get deploy -o name | xargs kubectl delete')],
    ['its rights alone', { command: ['/upgrade'] }],
  ])('shown by %s, makes a warning', (_, container) => {
    expect(effectWith(preparing(container, DELETES))).toEqual(['breaking']);
  });

  test('shown by a script in a ConfigMap, makes a warning', () => {
    const script = hook(
      core('ConfigMap', 'script', { data: { 'run.sh': 'kubectl delete deploy shop' } }),
      'pre-upgrade',
      { weight: -9 },
    );
    const pod = { volumes: [{ name: 'script', configMap: { name: 'script' } }] };
    expect(effectWith([script, ...preparing({ command: ['/script/run.sh'] }, [rule('*', '*', '*')], { pod })])).toEqual(
      ['breaking'],
    );
  });

  test.each([
    ['deletes another', preparing(sh('kubectl delete deployment worker'), DELETES)],
    ['selects others', preparing(sh('kubectl delete deployment -l app=worker'), DELETES)],
    ['works in another namespace', preparing(sh('kubectl -n other delete deployment shop'), DELETES)],
    [
      'only mentions it',
      preparing(
        sh('# kubectl delete deploy shop\necho "run kubectl delete deploy shop"; kubectl label ns team a=b'),
        DELETES,
      ),
    ],
    ['lacks the right', preparing(sh('kubectl delete deployment shop'), [rule('apps', 'deployments', 'get')])],
    ['comes too late', preparing(sh('kubectl delete deployment shop'), DELETES, { events: 'post-upgrade' })],
    ['runs on install alone', preparing(sh('kubectl delete deployment shop'), DELETES, { events: 'pre-install' })],
    ['may do anything', preparing({ command: ['/migrate'] }, [rule('*', '*', '*')])],
    ['is told of another', preparing({ command: ['/upgrade', '--name=worker'] }, DELETES)],
  ])('is not one that %s', (_, hooks) => {
    expect(effectWith(hooks)).toEqual(['rejected']);
  });
});

test.each([
  ['kubectl annotate pvc data helm.sh/resource-policy=keep', 'breaking'],
  [`kubectl patch pvc data -p '{"metadata":{"annotations":{"helm.sh/resource-policy":"keep"}}}'`, 'breaking'],
  ['kubectl annotate pvc data owner=shop', 'data-loss'],
])('after %s, a dropped claim is %s', (script, effect) => {
  const hooks = preparing(sh(script), [rule('', 'persistentvolumeclaims', 'get', 'patch')]);
  expect(brief(findingsOf([dataDeleted], { old: claim('data'), new: { hooks } }))).toEqual([
    `${effect} PersistentVolumeClaim/data`,
  ]);
});

test('a hook creates the Secret that it names, and applies the CRDs in a folder', () => {
  const rules = [rule('', 'secrets', 'create'), rule('apiextensions.k8s.io', 'customresourcedefinitions', 'patch')];
  const hooks = preparing(sh('kubectl create secret generic token --from-literal a=b; kubectl apply -f /crds'), rules);
  const upgrade = upgradeOf({ new: { hooks } });
  const secret = (name) => preparationOf(upgrade, 'create', { kind: 'Secret', namespace: 'team', name });
  expect(secret('token')).toMatchObject({ shownBy: 'command', isNamed: true });
  expect(secret('other')?.isNamed).not.toBe(true);
  expect(
    preparationOf(upgrade, 'update', { kind: 'CustomResourceDefinition', name: 'carts.example.com' }),
  ).toBeDefined();
});
