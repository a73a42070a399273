import { expect, test } from 'vitest';
import { inventoryOfFiles } from '../../src/deprecations/files';
import { scanInventory } from '../../src/rules/registry';
import { filesOf, helmRelease, hermesEntries, catalogWith, object, scan } from '../support/registry';

const registry = hermesEntries(
  { surface: 'metric', name: 'hermes_sync_seconds' },
  { surface: 'metric-label', name: 'inst' },
  { surface: 'condition', name: 'Stored' },
  { surface: 'finalizer', name: 'hermes.agent/backup' },
  { surface: 'warning', name: 'the agent is unreachable' },
  { surface: 'values-key', name: 'metrics.port' },
);
const relabeling = (rule) => ({
  'a.yaml': helmRelease('hermes-operator', '*', { values: { monitor: { metricRelabelings: [rule] } } }),
});
const dropping = (regex) => relabeling({ sourceLabels: ['__name__'], regex, action: 'drop' });
const alerting = (expr) => ({ 'a.yaml': helmRelease('stack', '*', { values: { groups: [{ rules: [{ expr }] }] } }) });
const waitingOn = (file) => ({
  'deploy/agent.yaml': object('hermes.agent/v1', 'HermesInstance'),
  'deploy/job.yaml': object('batch/v1', 'Job'),
  'ci.sh': `kubectl wait --for=condition=Stored -f ./${file}`,
});

test.each([
  ['a group in a relabeling', dropping('hermes_sync_seconds_(bucket|sum)'), dropping('hermes_sync_seconds_(a|b)')],
  ['labeldrop', relabeling({ action: 'labeldrop', regex: 'a|inst' }), relabeling({ action: 'drop', regex: 'inst' })],
  ['a rule in values', alerting('hermes_sync_seconds_count > 1'), alerting('up{a="hermes_sync_seconds"}')],
  ['kubectl wait -f', waitingOn('agent.yaml'), waitingOn('job.yaml')],
])('finds a use in %s', (_, use, lookAlike) => {
  expect(scan(use, { registry })).toMatchObject([{ rule: 'deprecated-interface' }]);
  expect(scan(lookAlike, { registry })).toEqual([]);
});

test('a registry file among the scanned files relies on nothing', () => {
  expect(scan({ 'registry.yaml': registry }, { registry })).toEqual([]);
});

test('a values file of no known chart is not checked, if it sets a listed key', () => {
  const files = {
    'prod/values.yaml': { metrics: { port: 1 } },
    'quiet/values.yaml': { port: 1 },
    'traefik/values.yaml': { metrics: { port: 1 } },
  };
  expect(scanInventory(inventoryOfFiles(filesOf(files)), catalogWith({ registry }), 'repo')).toMatchObject({
    findings: [],
    notChecked: [
      { what: 'metrics.port in prod/values.yaml', why: expect.stringContaining('--values-of hermes-operator') },
    ],
  });
});
