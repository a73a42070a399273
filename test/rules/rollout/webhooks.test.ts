import { describe, expect, test } from 'vitest';
import { engineOf } from '../../../src/model/engine';
import { ownReferenceBroken } from '../../../src/rules/references/reference-broken';
import { webhookRules } from '../../../src/rules/rollout/webhooks';
import { core, hook, inWave, job, preparing, rule } from '../../support/hooks';
import { deployment } from '../../support/objects';
import { findingsOf } from '../../support/upgrade';
import { configuration, service } from './webhooks';

const judged = (parts) => findingsOf(webhookRules, parts).map((finding) => `${finding.effect} ${finding.rule}`);
const server = [deployment(), service()];
const basket = { apiVersion: 'example.com/v1', kind: 'Basket', metadata: { name: 'weekly' } };
const crd = (conversion = undefined) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'baskets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Basket', plural: 'baskets' },
    versions: ['v1', 'v2'].map((name) => ({ name, served: true, storage: name === 'v2' })),
    conversion,
  },
});
const patcher = (events) =>
  preparing(
    { args: ['--webhook-name=guard'] },
    [rule('admissionregistration.k8s.io', 'validatingwebhookconfigurations', 'update')],
    { events },
  );

describe('a webhook over an object of the same upgrade', () => {
  const all = [crd(), ...server, configuration()];
  const [REFUSED, MAYBE] = ['rejected', 'breaking'].map((effect) => [`${effect} webhook-blocks-upgrade`]);
  const late = hook(basket, 'post-upgrade');
  const recreating = { ...deployment({ container: { image: 'shop:2' } }) };
  recreating.spec.strategy = { type: 'Recreate' };

  test.each([
    ['whose server is new', { new: [...all, basket] }, REFUSED],
    ['under Helm 3, which sends a Basket first', { new: [...all, basket], engine: 'helm3' }, []],
    ['that fails open', { new: [crd(), ...server, configuration({ failurePolicy: 'Ignore' }), basket] }, []],
    ['whose server runs already', { old: server, new: [...all, basket] }, []],
    [
      'whose caBundle a post hook fills in',
      { old: server, new: { resources: [...all, basket], hooks: patcher('post-upgrade') } },
      REFUSED,
    ],
    [
      'whose server is recreated',
      { old: [...all, basket], new: [crd(), recreating, service(), configuration(), basket] },
      MAYBE,
    ],
    ['that is a post hook', { new: { resources: all, hooks: late } }, REFUSED],
    ['after a Job', { new: { resources: all, hooks: [hook(job(), 'post-upgrade', { weight: -1 }), late] } }, MAYBE],
    ['after --wait', { new: { resources: all, hooks: late }, engine: engineOf('helm4', { waits: true }) }, []],
    ['in a later wave', { new: [...all, inWave(basket, 1)], engine: 'argocd' }, []],
  ])('%s', (_, parts, expected) => expect(judged(parts)).toEqual(expected));
});

describe('a webhook over its own pods', () => {
  const rules = [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] }];
  const excluding = (key, value) => ({ matchExpressions: [{ key, operator: 'NotIn', values: [value] }] });
  const byLabel = { namespaceSelector: excluding('guard', 'off') };
  const namespace = (labels) => ({ ...core('Namespace', 'team'), metadata: { name: 'team', labels } });

  test.each([
    [{}, [], 'regression'],
    [{ namespaceSelector: excluding('kubernetes.io/metadata.name', 'team') }, []],
    [{ objectSelector: excluding('app', 'shop') }, []],
    [byLabel, [], 'breaking'],
    [byLabel, namespace({}), 'regression'],
    [byLabel, namespace({ guard: 'off' })],
  ])('with %j among %j', (webhook, objects, effect = undefined) => {
    const parts = {
      objects,
      old: [...server, configuration({ rules, failurePolicy: 'Ignore' })],
      new: [...server, configuration({ rules, ...webhook })],
    };
    expect(judged(parts)).toEqual(effect ? [`${effect} webhook-blocks-own-pods`] : []);
    expect(judged({ ...parts, old: parts.new })).toEqual([]);
  });
});

describe('nothing answers', () => {
  const converting = (name) =>
    crd({
      strategy: 'Webhook',
      webhook: { conversionReviewVersions: ['v1'], clientConfig: { service: { name, namespace: 'team' } } },
    });
  const stopped = { ...deployment(), spec: { ...deployment().spec, replicas: 0 } };

  test.each([
    ['a conversion with no Service', { old: crd(), new: converting('shop-webhook') }, true],
    ['one with a Service that may be elsewhere', { old: crd(), new: converting('other') }, false],
    ['one that the cluster lacks', { old: crd(), live: crd(), new: converting('other') }, true],
    ['one with no such port', { old: crd(), new: [converting('guard'), deployment(), service('guard', 9443)] }, true],
    [
      'one whose Service gives up the port',
      { old: [converting('guard'), ...server], new: [converting('guard'), deployment(), service('guard', 9443)] },
      true,
    ],
    [
      'one whose Service goes',
      { old: [converting('guard'), ...server], new: [converting('guard'), deployment()] },
      true,
    ],
    [
      'one in crds/, whose Service goes',
      { old: { crds: converting('guard'), resources: server }, new: { crds: crd() } },
      true,
    ],
    [
      'a webhook whose pods are scaled away',
      { old: [...server, configuration()], new: [stopped, service(), configuration()] },
      true,
    ],
    ['one that an old hook left', { old: { resources: server, hooks: hook(configuration(), 'post-install') } }, true],
    ['one that goes with its Service', { old: [...server, configuration()] }, false],
  ])('%s', (_, parts, isReported) =>
    expect(judged(parts)).toEqual(isReported ? ['regression webhook-unreachable'] : []),
  );
});

test.each([
  ['post-install', ['regression webhook-certificate-mismatch']],
  ['post-install,post-upgrade', []],
])("a new webhook's caBundle is filled in by a %s hook", (events, expected) => {
  expect(judged({ old: server, new: { resources: [...server, configuration()], hooks: patcher(events) } })).toEqual(
    expected,
  );
});

test('a webhook that always covered its own pods bites when the upgrade stops them all', () => {
  const rules = [{ operations: ['*'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] }];
  const side = (image, type) => {
    const { spec, ...rest } = deployment({ container: { image } });
    return [{ ...rest, spec: { ...spec, strategy: { type } } }, service(), configuration({ rules })];
  };
  const upgraded = (type) => judged({ old: side('shop:1', type), new: side('shop:2', type) });
  expect(upgraded('Recreate')).toEqual(['regression webhook-blocks-own-pods']);
  expect(upgraded('RollingUpdate')).toEqual([]);
});

test.each([
  ['v1', ['rejected webhook-blocks-upgrade']],
  ['v2', []],
])('a new conversion webhook is needed for an object in %s, where v2 is stored', (version, expected) => {
  const converting = crd({
    strategy: 'Webhook',
    webhook: { conversionReviewVersions: ['v1'], clientConfig: { service: { name: 'guard', namespace: 'team' } } },
  });
  expect(
    judged({ old: crd(), new: [converting, ...server, { ...basket, apiVersion: `example.com/${version}` }] }),
  ).toEqual(expected);
});

test('a Service that goes is told once, with the name of the webhook that calls it', () => {
  const findings = findingsOf([...webhookRules, ownReferenceBroken], {
    old: [...server, configuration()],
    new: [deployment(), configuration()],
  });
  expect(findings).toMatchObject([
    { rule: 'own-reference-broken', message: expect.stringContaining('check.example.com') },
  ]);
});
