import { describe, expect, test } from 'vitest';
import { INSTANCE, deployment, helmRelease, hermesEntries, object, placesOf, scan, textOf } from '../support/registry';

const rule = (expr) =>
  object('monitoring.coreos.com/v1', 'PrometheusRule', {
    spec: { groups: [{ name: 'a', rules: [{ alert: 'A', expr }] }] },
  });
const dashboard = (expr) => JSON.stringify({ title: 'a', panels: [{ targets: [{ expr }] }] }, null, 2);
const configMap = (data) => object('v1', 'ConfigMap', { data });
const monitor = (relabeling, name = 'hermes-operator') =>
  object(
    'monitoring.coreos.com/v1',
    'ServiceMonitor',
    { spec: { endpoints: [{ metricRelabelings: [relabeling] }] } },
    { name },
  );
const job = (container) => object('batch/v1', 'Job', { spec: { template: { spec: { containers: [container] } } } });
const operator = (image, ...args) => deployment({ containers: [{ image, args }] });
const role = (name, rules) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', { rules: [rules] }, { name });
const application = (chart, helm) =>
  object('argoproj.io/v1alpha1', 'Application', { spec: { source: { chart, helm } } });
const lua = (subject, code) =>
  configMap({ [`resource.customizations.health.${subject}`]: `hs = {}\n${code}\nreturn hs\n` });
const fluxCheck = (apiVersion, kind, current) =>
  object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', {
    spec: { healthCheckExprs: [{ apiVersion, kind, current }] },
  });
const dependsOn = (kind, readyExpr) =>
  object('fluxcd.controlplane.io/v1', 'ResourceSet', {
    spec: { dependsOn: [{ apiVersion: 'hermes.agent/v1', kind, readyExpr }] },
  });

const HERMES = 'hermes.agent_HermesInstance';
const IMAGE = 'mirror.example/paperclipinc/hermes-operator:latest';
const kinds = ['HermesInstance'];

/** By surface: its entry, then for each place a use, a look-alike, and the text on the line that must be named. */
const SURFACES = {
  field: [
    { name: 'spec.tools[].legacy', kinds },
    [
      'an object',
      object('hermes.agent/v1', kinds[0], { spec: { tools: [{}, { legacy: false }] } }),
      object('other.io/v1', kinds[0], { spec: { tools: [{ legacy: false }] } }),
      'legacy',
    ],
    [
      'a List',
      { apiVersion: 'v1', kind: 'List', items: [{ ...INSTANCE, spec: { tools: [{ legacy: 1 }] } }] },
      { ...INSTANCE, spec: { tools: [{ legacy: null }] } },
      'legacy',
    ],
  ],
  condition: [
    { name: 'Stored', kinds },
    [
      'kubectl wait',
      '#!/bin/sh\n\nkubectl -n a wait --for=condition=stored \\\n  hi/shop\n',
      '#!/bin/sh\nkubectl wait --for=condition=Stored pod/hi\nkubectl wait --for=condition=StoredTwice hi/a\n# kubectl wait --for=condition=Stored hi/a\n',
      'wait',
    ],
    [
      'a CI job',
      { jobs: { a: { steps: [{ run: 'kubectl wait hermesinstances.hermes.agent a --for condition=Stored=True' }] } } },
      { run: 'kubectl wait hermesinstances.other.io a --for condition=Stored' },
      'wait',
    ],
    [
      'a Job',
      job({ image: 'bitnami/kubectl', args: ['wait', '--for=condition=Stored', 'hermesinstance/a'] }),
      job({ image: 'bitnami/kubectl', args: ['wait', '--for=condition=Stored', 'job/a'] }),
      'args',
    ],
    [
      'an Argo CD health script',
      lua(HERMES, 'if c.type == "Stored" then'),
      [lua(HERMES, 'hs.status = "Stored"'), lua('other.io_Shop', 'if c.type == "Stored" then')],
      'c.type',
    ],
    [
      'the older Argo CD key',
      configMap({
        'resource.customizations': 'hermes.agent/*:\n  health.lua: |\n    hs = {}\n    if c.type == "Stored" then\n',
      }),
      configMap({ 'resource.customizations': 'other.io/*:\n  health.lua: |\n    if c.type == "Stored" then\n' }),
      'c.type',
    ],
    [
      'healthCheckExprs',
      fluxCheck('hermes.agent/v1', kinds[0], "status.conditions.exists(e, e.type == 'Stored')"),
      fluxCheck('other.io/v1', 'Shop', "status.conditions.exists(e, e.type == 'Stored')"),
      'current',
    ],
    [
      'readyExpr',
      dependsOn(kinds[0], "status.conditions.exists(e, e.type in ['A', 'Stored'])"),
      dependsOn('HermesSelfConfig', "status.conditions.exists(e, e.type == 'Stored')"),
      'readyExpr',
    ],
    [
      'PromQL',
      rule('kube_customresource_condition{customresource_kind="HermesInstance",type=~"Stored|Ready"}'),
      rule('kube_pod_condition{type="Stored"}'),
      'expr',
    ],
  ],
  reason: [
    { name: 'DiskFull', kinds },
    [
      'a script',
      '#!/bin/sh\nwhy=$(kubectl get hi a -o jsonpath="{.status.conditions[0].reason}")\n[ "$why" = DiskFull ]\n',
      '#!/bin/sh\nwhy=$(kubectl get pod a -o jsonpath="{.status.reason}")\n[ "$why" = DiskFull ]\n',
      'DiskFull',
    ],
    [
      'an Argo CD health script',
      lua(HERMES, 'if c.reason ~= "DiskFull" then'),
      lua(HERMES, '-- c.reason == "DiskFull"\nif c.type == "DiskFull" then'),
      'c.reason',
    ],
    [
      'PromQL',
      rule('hermes_failures_total{reason="DiskFull"}'),
      rule('node_failures_total{reason="DiskFull"}'),
      'expr',
    ],
  ],
  warning: [
    { name: 'spec.config.raw wins over configMapRef' },
    [
      'a script',
      '#!/bin/sh\nkubectl apply -f a 2>&1 | grep -q "raw wins over configMapRef"\n',
      '#!/bin/sh\nkubectl apply -f a | grep "wins"\n',
      'grep',
    ],
    [
      'a Job',
      job({ command: ['sh', '-c', 'set -e\ngrep "spec.config.raw wins over configMapRef" log\n'] }),
      job({ command: ['grep', 'another warning altogether'] }),
      'grep',
    ],
  ],
  'rbac-verb': [
    { name: 'delete', group: '', resources: ['pods'] },
    [
      'a pinned role',
      role('hermes-operator', { apiGroups: [''], resources: ['pods'], verbs: ['get', 'delete'] }),
      [
        role('cleaner', { apiGroups: [''], resources: ['pods'], verbs: ['delete'] }),
        role('hermes-operator', { apiGroups: [''], resources: ['secrets'], verbs: ['delete'] }),
      ],
      'delete',
    ],
  ],
  'values-key': [
    { name: 'metrics.port' },
    [
      'a HelmRelease',
      helmRelease('hermes-operator', '*', { values: { metrics: { port: 1 } } }),
      helmRelease('shop', '*', { values: { metrics: { port: 1 } } }),
      'port',
    ],
    [
      'valuesFrom',
      [
        configMap({ 'values.yaml': 'a: 1\nmetrics:\n  port: 1\n' }),
        helmRelease('hermes-operator', '*', { valuesFrom: [{ kind: 'ConfigMap', name: 'shop' }] }),
      ],
      configMap({ 'values.yaml': 'metrics:\n  port: 1\n' }),
      'port',
    ],
    [
      "an Application's values",
      application('hermes-operator', { values: 'a: 1\nmetrics:\n  port: 1\n' }),
      application('hermes-operator', { valuesObject: { port: 1 } }),
      'port',
    ],
    [
      "an Application's parameters",
      application('hermes-operator', { parameters: [{ name: 'metrics.port', value: '1' }] }),
      application('hermes-operator', { parameters: [{ name: 'metrics\\.port', value: '1' }] }),
      'port',
    ],
    [
      'helm upgrade --set',
      '#!/bin/sh\nhelm upgrade -i op repo/hermes-operator --set a=1,metrics.port=1\n',
      '#!/bin/sh\nhelm upgrade hermes-operator repo/shop --set metrics.port=1\n',
      'helm',
    ],
  ],
  metric: [
    { name: 'hermes_sync_seconds' },
    [
      'a PrometheusRule',
      rule('rate(hermes_sync_seconds_bucket[5m])'),
      rule('hermes_sync_seconds_total{a="hermes_sync_seconds"}'),
      'expr',
    ],
    ['a rule file', rule('hermes_sync_seconds > 1').spec, rule('up # hermes_sync_seconds').spec, 'expr'],
    ['a dashboard', dashboard('hermes_sync_seconds{job="$job"}'), dashboard('my_hermes_sync_seconds'), 'expr'],
    [
      'a dashboard in a ConfigMap',
      configMap({ 'a.json': dashboard('hermes_sync_seconds') }),
      configMap({ 'a.txt': 'hermes_sync_seconds' }),
      'expr',
    ],
    [
      'a relabeling',
      monitor({ sourceLabels: ['__name__'], regex: 'up|hermes_sync_seconds' }),
      monitor({ sourceLabels: ['job'], regex: 'hermes_sync_seconds' }),
      'sourceLabels',
    ],
  ],
  'metric-label': [
    { name: 'agent', metrics: ['hermes_sync_*'] },
    [
      'a matcher',
      rule('hermes_sync_total{agent="a"}'),
      rule('http_total{agent="a"} + hermes_sync_total{a="agent"}'),
      'expr',
    ],
    [
      'a grouping',
      rule('sum by (agent) (hermes_sync_total)'),
      rule('sum by (agent) (up) + sum(hermes_sync_total)'),
      'expr',
    ],
    [
      'a relabeling',
      monitor({ sourceLabels: ['agent'], targetLabel: 'b' }),
      monitor({ sourceLabels: ['agent'], targetLabel: 'b' }, 'shop'),
      'sourceLabels',
    ],
  ],
  flag: [
    { name: '--metrics-addr' },
    [
      "a container's arguments",
      operator(IMAGE, '--v', '-metrics-addr=:80'),
      [operator('shop', '--metrics-addr=:80'), operator(IMAGE, '--metrics-address=:80')],
      'metrics-addr',
    ],
    [
      "a chart's extra arguments",
      helmRelease('hermes-operator', '*', { values: { extraArgs: ['--metrics-addr=:80'] } }),
      helmRelease('shop', '*', { values: { extraArgs: ['--metrics-addr=:80'] } }),
      'metrics-addr',
    ],
  ],
  finalizer: [
    { name: 'hermes.agent/backup' },
    [
      'a script',
      `#!/bin/sh\nkubectl patch hi a -p '{"metadata":{"finalizers":["hermes.agent/backup"]}}'\n`,
      '#!/bin/sh\necho hermes.agent/backup-v2\n',
      'patch',
    ],
    [
      'a manifest',
      object('hermes.agent/v1', kinds[0], {}, { finalizers: ['hermes.agent/backup'] }),
      object('hermes.agent/v1', kinds[0], {}, { finalizers: ['other'] }),
      'backup',
    ],
  ],
  'short-name': [
    { name: 'hi' },
    [
      'a script',
      '#!/bin/sh\nkubectl -n team get pods,hi -o name\n',
      '#!/bin/sh\necho hi; kubectl -n hi get pod hi\n',
      'kubectl',
    ],
  ],
};

const FAMILIES = { field: 'field', 'values-key': 'values-key' };

describe.each(Object.entries(SURFACES))('%s', (surface, [entry, ...places]) => {
  const registry = hermesEntries({ surface, replacement: 'successor', ...entry });
  const family = FAMILIES[surface] ?? 'interface';

  test.each(places)('in %s', (_, use, lookAlike, textOnLine) => {
    const line =
      textOf(use)
        .split('\n')
        .findIndex((text) => text.includes(textOnLine)) + 1;
    const before = scan({ 'a.yaml': use }, { registry, targets: { hermes: '1.5.2' } });
    expect(placesOf(before)).toEqual([`deprecated-${family} a.yaml:${line}`]);
    expect(before[0].message).toMatch(/successor.*1\.6\.0.*1 minor release/);

    const after = scan({ 'a.yaml': use }, { registry, targets: { hermes: '1.6.0' } });
    expect(after).toMatchObject([{ rule: `removed-${family}`, effect: 'regression' }]);
    expect(scan({ 'a.yaml': lookAlike }, { registry, targets: { hermes: '1.6.0' } })).toEqual([]);
  });
});

test.each([
  ['deprecated-interface', 'deprecated-values-key', '1.5.0'],
  ['removed-interface', 'removed-values-key', '1.6.0'],
])('%s and %s give each line a fingerprint of its own', (forScript, forValues, hermes) => {
  const registry = hermesEntries({ surface: 'short-name', name: 'hi' }, { surface: 'values-key', name: 'old' });
  const files = {
    'a.sh': 'kubectl get hi\nkubectl delete hi a\n',
    'hermes-operator/values.yaml': 'old: 1\n',
    'traefik/values.yaml': 'old: 1\n',
  };
  const findings = scan(files, { registry, targets: { hermes } });
  expect(placesOf(findings)).toEqual([
    `${forValues} hermes-operator/values.yaml:1`,
    `${forScript} a.sh:1`,
    `${forScript} a.sh:2`,
  ]);
  expect(new Set(findings.map(({ fingerprint }) => fingerprint)).size).toBe(3);
});

test.each([
  [
    'an umbrella chart',
    {
      'Chart.yaml': { dependencies: [{ name: 'cert-manager', alias: 'cm' }] },
      'values.yaml': 'installCRDs: true\ncm:\n  installCRDs: true\n',
    },
    'values.yaml:3',
  ],
  [
    'a kustomization',
    {
      'a/kustomization.yaml': { helmCharts: [{ name: 'cert-manager', valuesFile: 'cm.yaml' }] },
      'a/cm.yaml': 'installCRDs: true\n',
      'b/cm.yaml': 'installCRDs: true\n',
    },
    'a/cm.yaml:1',
  ],
  [
    'a helmfile',
    {
      'helmfile.yaml': { releases: [{ chart: 'jetstack/cert-manager', values: ['./cm.yaml'] }] },
      'cm.yaml': 'installCRDs: true\n',
    },
    'cm.yaml:1',
  ],
  [
    "an Application's $ref",
    {
      'app.yaml': application('cert-manager', { valueFiles: ['$repo/env/cm.yaml'] }),
      'root/env/cm.yaml': 'installCRDs: true\n',
    },
    'root/env/cm.yaml:1',
  ],
  [
    'a generated ConfigMap',
    {
      'release.yaml': helmRelease('cert-manager', '*', { valuesFrom: [{ kind: 'ConfigMap', name: 'cm' }] }),
      'kustomization.yaml': { configMapGenerator: [{ name: 'cm', files: ['values.yaml=cm.yaml'] }] },
      'cm.yaml': 'installCRDs: true\n',
    },
    'cm.yaml:1',
  ],
])('a values file is tied to its chart by %s', (_, files, place) => {
  expect(placesOf(scan(files))).toEqual([`deprecated-values-key ${place}`]);
});
