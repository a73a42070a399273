// What the rules make of the facts that audits and gates give them.
import { describe, expect, test } from 'vitest';
import { hooksThatRun } from '../../src/kubernetes/hooks';
import { engineOf } from '../../src/model/engine';
import { keyOf } from '../../src/model/resource';
import { rulesFor } from '../../src/rules';
import { runRules } from '../../src/rules/run';
import { cart, cartCrd, object, string } from '../support/crds';
import { deployment } from '../support/objects';
import { resourcesOf, upgradeOf } from '../support/upgrade';

function judged(parts) {
  const upgrade = upgradeOf(parts);
  const { findings, notChecked } = runRules(rulesFor(upgrade), upgrade, 'shop');
  return {
    findings: findings.filter(({ effect }) => effect !== 'note').map(({ rule, effect }) => `${rule} ${effect}`),
    fixes: findings.map(({ fix }) => fix),
    limits: notChecked.map(({ limit }) => limit),
  };
}

const annotated = (kind, annotations, name = 'data') => ({ apiVersion: 'v1', kind, metadata: { name, annotations } });
const claim = (annotations) => annotated('PersistentVolumeClaim', annotations);

test.each(['install', 'upgrade', 'rollback', 'uninstall'])('an %s runs its own hooks', (operation) => {
  const events = {
    install: 'pre-install',
    upgrade: 'post-upgrade',
    rollback: 'pre-rollback',
    uninstall: 'post-delete',
  };
  const hooks = Object.entries(events).map(([name, event]) => annotated('ConfigMap', { 'helm.sh/hook': event }, name));
  const side = operation === 'uninstall' ? 'old' : 'new';
  expect(hooksThatRun(upgradeOf({ operation, [side]: { hooks } })).map(({ name }) => name)).toEqual([operation]);
});

describe('an uninstall', () => {
  const uninstall = { operation: 'uninstall', engine: engineOf('argocd', { prune: false }) };

  test.each([
    [{}, true],
    [{ 'argocd.argoproj.io/sync-options': 'Prune=false' }, true],
    [{ 'argocd.argoproj.io/sync-options': 'Delete=false' }, false],
    [{ 'helm.sh/resource-policy': 'keep' }, false],
  ])('by Argo CD of a claim with %j loses its data: %s', (annotations, isLost) => {
    const { findings, fixes } = judged({ ...uninstall, old: [claim(annotations), deployment()] });
    expect(findings).toEqual(isLost ? ['data-deleted data-loss'] : []);
    expect(fixes).toEqual(isLost ? [expect.stringContaining('Delete=false')] : []);
  });

  test("breaks the user's objects, unless the release comes back", () => {
    const objects = deployment({ name: 'mine', container: { envFrom: [{ configMapRef: { name: 'data' } }] } });
    const parts = { ...uninstall, old: annotated('ConfigMap'), objects };
    expect(judged(parts).findings).toEqual(['reference-broken regression']);
    expect(judged({ ...parts, circumstances: { reinstalledFor: ['chart name'] } }).findings).toEqual([]);
  });
});

test('an object that passes to another source is not lost', () => {
  const inOtherSources = new Set(resourcesOf(claim()).map(keyOf));
  expect(judged({ old: claim() }).findings).toEqual(['data-deleted data-loss']);
  expect(judged({ old: claim(), circumstances: { inOtherSources } }).findings).toEqual([]);
});

test.each([
  [{}, ['api-not-served rejected']],
  [{ unseen: 'depends-on' }, ['api-not-served breaking']],
  [{ awaitsCrds: true }, ['api-not-served breaking']],
  [{ appliedFirst: resourcesOf(cartCrd(object({}))) }, []],
])('a missing CRD, under circumstances %#', (circumstances, findings) => {
  expect(judged({ new: cart({}), circumstances }).findings).toEqual(findings);
});

test('a placeholder leaves a refusal open only where it is what changes', () => {
  const withLabels = (tier, app = 'shop') => deployment({ labels: { app, tier } });
  const circumstances = { hasPlaceholders: true };
  const [known, unknown] = [withLabels('web'), withLabels('x-unknown-tier')];
  const refused = { findings: ['immutable-field-changed rejected'] };
  expect(judged({ old: known, new: unknown, circumstances })).toMatchObject({ findings: [], limits: ['not-given'] });
  expect(judged({ old: unknown, new: withLabels('x-unknown-tier', 'other'), circumstances })).toMatchObject(refused);
  expect(judged({ old: known, new: unknown })).toMatchObject(refused);
});

test.each([
  [undefined, 'name is required', ['render-failed rejected'], ['rejected']],
  ['variables', 'name is required', ['render-failed rejected'], ['rejected']],
  ['variables', 'x-unknown-size is no size', [], [undefined]],
  ['keys', 'name is required', [], [undefined]],
  ['awaited', 'name is required', ['render-failed breaking'], ['not-given']],
])('with unknown values %s, a chart that says "%s"', (unknownValues, reason, findings, limits) => {
  const evidence = { renderFailure: `execution error at (shop/templates/a.yaml:1:3): ${reason}` };
  expect(judged({ evidence, circumstances: { unknownValues } })).toMatchObject({ findings, limits });
});

test('what both a CRD and the registry deprecate is said once, by the registry', () => {
  const marked = string({ description: 'DEPRECATED: it is ignored.' });
  const names = { kind: 'HermesInstance', plural: 'hermesinstances' };
  const crd = cartCrd(object({ runtime: marked, unlisted: marked }), { group: 'hermes.agent', names });
  const objects = { ...cart({ runtime: 'a', unlisted: 'b' }, { apiVersion: 'hermes.agent/v1' }), kind: names.kind };
  expect(judged({ old: crd, new: crd, objects }).findings).toEqual([
    'crd-deprecated-use deprecated',
    'deprecated-field deprecated',
  ]);
});
