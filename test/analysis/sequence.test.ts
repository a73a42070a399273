import { describe, expect, test } from 'vitest';
import { isAwaited, objectFoundBy, stepsOf } from '../../src/analysis/sequence';
import { rolloutsOf } from '../../src/analysis/sequence/rollouts';
import { engineOf } from '../../src/model/engine';
import { annotated, core, hook, inWave, job } from '../support/hooks';
import { deployment } from '../support/objects';
import { upgradeOf } from '../support/upgrade';

const order = (parts) =>
  stepsOf(upgradeOf(parts)).map(({ action, object }) => `${action === 'delete' ? '-' : ''}${object.name}`);
const settings = (value) => core('ConfigMap', 'settings', { data: { value } });

describe('the order', () => {
  const hooks = [
    hook(job({ name: 'check' }), 'post-upgrade,post-rollback'),
    hook(job({ name: 'setup' }), 'pre-install'),
    hook(core('Secret', 'b'), 'pre-upgrade', { policy: 'hook-succeeded' }),
    hook(job({ name: 'a' })),
    hook(core('ServiceAccount', 'z'), 'pre-upgrade', { weight: -1 }),
    hook(job({ name: 'farewell' }), 'pre-delete'),
  ];
  const parts = { old: [core('Service', 'gone')], new: { resources: [deployment(), settings('1')], hooks } };

  test.each([
    ['helm4', 'upgrade', ['z', 'a', 'b', '-b', 'settings', 'shop', '-gone', 'check']],
    ['helm3', 'rollback', ['settings', 'shop', '-gone', 'check']],
    ['argocd', 'upgrade', ['z', 'b', 'a', 'setup', 'settings', 'shop', '-gone', 'check', '-b']],
  ])('of %s in an %s', (engine, operation, expected) => {
    expect(order({ ...parts, engine, operation })).toEqual(expected);
  });

  test('of an uninstall has the old hooks', () => {
    expect(order({ old: { resources: [settings('1')], hooks }, operation: 'uninstall' })).toEqual([
      'farewell',
      '-settings',
    ]);
  });

  test.each([
    ['helm3', ['basket', 'guard', 'widget']],
    ['helm4', ['guard', 'basket', 'widget']],
    [engineOf('flux', { helmRelease: false }), ['basket', 'widget', 'guard']],
  ])('of webhooks and custom resources depends on the engine', (engine, expected) => {
    const custom = (kind) => ({ apiVersion: 'example.com/v1', kind, metadata: { name: kind.toLowerCase() } });
    const guard = {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'guard' },
    };
    expect(order({ engine, new: [custom('Widget'), guard, custom('Basket')] })).toEqual(expected);
  });

  test("Argo CD's own annotation beats Helm's", () => {
    const hooks = [annotated(hook(job()), { 'argocd.argoproj.io/hook': 'Skip' })];
    expect(order({ engine: 'argocd', new: { hooks } })).toEqual([]);
  });
});

test('a hook finds the old version before the manifest, and the new one after it', () => {
  const hooks = [hook(job({ name: 'before' })), hook(job({ name: 'after' }), 'post-upgrade')];
  const upgrade = upgradeOf({ old: settings('old'), new: { resources: settings('new'), hooks } });
  const found = upgrade.new.hooks.map((one) => objectFoundBy(upgrade, one, upgrade.new.resources[0]).body.data.value);
  expect(found).toEqual(['old', 'new']);
});

test.each([
  ['Helm', 'helm4', [], false],
  ['Helm with --wait', engineOf('helm3', { waits: true }), [], true],
  ['Flux', 'flux', [], true],
  ['Argo CD in its last wave', 'argocd', [], false],
  ['Argo CD before another wave', 'argocd', [inWave(settings('1'), 1)], true],
])('whether %s waits for a Deployment', (_, engine, more, expected) => {
  const upgrade = upgradeOf({ engine, new: [deployment(), ...more] });
  expect(isAwaited(upgrade, upgrade.new.resources[0])).toBe(expected);
});

test.each([
  [{}, { pods: 'rolled', maxSurge: 1, oldPodsStay: true }],
  [{ replicas: 4 }, { maxUnavailable: 1, oldPodsStay: false }],
  [{ strategy: { type: 'Recreate' } }, { maxSurge: 0, oldPodsStay: false }],
  [{ paused: true }, { pods: 'deferred' }],
  [{ template: deployment().spec.template }, { pods: 'kept', oldPodsStay: false }],
])('the rollout of a Deployment with %j', (spec, expected) => {
  const next = deployment({ container: { image: 'shop:2' } });
  const [rollout] = rolloutsOf(upgradeOf({ old: deployment(), new: { ...next, spec: { ...next.spec, ...spec } } }));
  expect(rollout).toMatchObject(expected);
});
