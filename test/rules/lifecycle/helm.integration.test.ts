import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { removalsOf } from '../../../src/analysis/removals';
import { lifecycleRules } from '../../../src/rules/lifecycle';
import { startCluster } from '../../support/cluster';
import { temporaryChart } from '../../support/files';
import { HELM, execute, succeed } from '../../support/programs';
import { findingsOf, upgradeOf } from '../../support/upgrade';
import { configMap, crd, hook, kept, object } from './objects';

// Holds the predictions against what Helm really does, with its hooks running.

let cluster;
beforeAll(async () => (cluster = await startCluster()));
afterAll(() => cluster?.stop());

function chartOf({ resources = [], hooks = [] }) {
  return temporaryChart(Object.fromEntries([...resources, ...hooks].map((one, at) => [`templates/${at}.yaml`, one])));
}

const settings = configMap('settings');

const FATES = [
  ['a pre-upgrade hook', settings, hook(settings, 'pre-upgrade')],
  ['a post-upgrade hook', settings, hook(settings, 'post-upgrade')],
  ['a pre-upgrade hook, though kept', kept(settings), hook(kept(settings), 'pre-upgrade')],
  ['an install hook, though kept', kept(settings), hook(kept(settings), 'pre-install')],
];

/** Each gets an API group and a namespace of its own. */
const UPGRADES = {
  'a former hook': () => ({ old: { hooks: [hook(settings, 'pre-install')] }, new: { resources: [settings] } }),
  'a former hook that cleaned up': () => ({
    old: { hooks: [hook(settings, 'pre-install', 'hook-succeeded')] },
    new: { resources: [settings] },
  }),
  "the release's own namespace": (name) => ({ old: {}, new: { resources: [object('v1', 'Namespace', name)] } }),
  'a CRD with its first object': (name) => ({ old: {}, new: { resources: [crd(['v1'], groupOf(name)), cart(name)] } }),
};
const groupOf = (name) => `${name}.example.com`;
const cart = (name) => object(`${groupOf(name)}/v1`, 'Cart', 'cart');

describe.each(['helm3', 'helm4'])('%s', (engine) => {
  let count = 0;
  const helm = (verb, namespace, side) => [
    HELM[engine],
    [verb, 'shop', chartOf(side), '-n', namespace, '--create-namespace'],
    { env: cluster.env },
  ];

  it.each(FATES)('treats an object that becomes %s as predicted', async (_, old, asHook) => {
    const namespace = `${engine}-${count++}`;
    const parts = { old: { resources: [old] }, new: { hooks: [asHook] } };
    const uid = async () =>
      (await cluster.request('GET', `/api/v1/namespaces/${namespace}/configmaps/settings`)).body.metadata.uid;
    await succeed(...helm('install', namespace, parts.old));
    const before = await uid();
    await succeed(...helm('upgrade', namespace, parts.new));
    const after = await uid();

    const [{ spared, recreated }] = removalsOf(upgradeOf({ ...parts, engine }));
    expect({ spared: Boolean(spared), recreated }).toEqual({
      spared: after === before,
      recreated: Boolean(after) && after !== before,
    });
  });

  it.each(Object.entries(UPGRADES))('accepts or refuses %s as predicted', async (_, partsFor) => {
    const namespace = `${engine}-${count++}`;
    const parts = partsFor(namespace);
    await succeed(...helm('install', namespace, parts.old));
    const { code, stderr } = await execute(...helm('upgrade', namespace, parts.new));

    const rejections = findingsOf(lifecycleRules, { ...parts, engine, namespace }).filter(
      ({ effect }) => effect === 'rejected',
    );
    expect(rejections.length > 0, stderr).toBe(code !== 0);
  });
});
