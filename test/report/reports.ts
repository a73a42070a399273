import { createHash } from 'node:crypto';
import { buildReport } from '../../src/verdict/verdict';

/** Text that means something to HTML, XML, Markdown, SARIF, a terminal or a CI runner. */
export const AWKWARD =
  '</script></details><img src=x onerror="document.title=1"> ]]> &amp; **b** _i_ `c` [l](https://example.invalid) | $x$ {0} @team #12 100%0A\n::error::no\n/merge\n```\n# h \u001b[31m\u0000\uffff';

export function finding(more = {}) {
  const fields = {
    rule: 'immutable-field-changed',
    surface: 'manifest',
    effect: 'rejected',
    severity: 'error',
    target: 'shop',
    resource: { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'team', name: 'shop' },
    path: 'spec.selector',
    message: 'spec.selector gains tier=web, and it cannot change on an existing Deployment.',
    fix: 'Delete it first:\nkubectl -n team delete deployment.apps/shop --cascade=orphan',
    location: { file: 'templates/deployment.yaml' },
    change: {
      before: { matchLabels: { app: 'shop', old: 'x' } },
      after: { matchLabels: { app: 'shop', tier: 'web', zone: 'a' } },
    },
    ...more,
  };
  return { ...fields, fingerprint: createHash('sha256').update(JSON.stringify(fields)).digest('hex').slice(0, 16) };
}

export function reportWith(outcome, { command = 'diff', ...judgement } = {}) {
  const targets = [{ name: 'shop', from: '1.4.0', to: '2.0.0', engine: 'helm4' }];
  return buildReport(
    command,
    { targets, findings: [], notChecked: [], ...outcome },
    { today: '2026-08-01', ...judgement },
  );
}

export const PASSING = reportWith({});
export const FAILING = reportWith({ findings: [finding()] });
export const WAIVED = reportWith({
  findings: [finding({ waived: { reason: 'planned downtime', expires: '2027-01-01' } })],
});
export const INCOMPLETE = reportWith({
  notChecked: [{ what: 'the chart', why: 'its repository is unreachable', target: 'shop', blocking: true }],
});
export const WITH_GAP = reportWith({
  notChecked: [{ what: 'values', why: 'they are encrypted', target: 'shop', limit: 'encrypted' }],
});

const inTeam = (apiVersion, kind) => ({ apiVersion, kind, namespace: 'team', name: 'shop' });

export const CHANGES = [
  {
    resource: inTeam('apps/v1', 'Deployment'),
    action: 'changed',
    highlights: [{ topic: 'image', name: 'app', before: 'shop:1', after: 'shop:2' }],
    fields: [
      {
        op: 'replace',
        path: 'spec.template.spec.containers[name=app].image',
        pointer: '/spec/template/spec/containers/0/image',
        before: 'shop:1',
        after: 'shop:2',
      },
      {
        op: 'replace',
        path: 'metadata.labels.chart',
        pointer: '/metadata/labels/chart',
        before: 'shop-1',
        after: 'shop-2',
        folded: 'version',
      },
    ],
  },
  { resource: inTeam('v1', 'ConfigMap'), action: 'added', after: { data: { 'app.ini': 'debug = false' } } },
];

export const WITH_CHANGES = reportWith({
  targets: [
    {
      name: 'shop',
      from: '1.4.0',
      to: '2.0.0',
      changes: CHANGES,
      notes: [{ file: 'README.md', heading: AWKWARD, text: AWKWARD }],
    },
  ],
});

export const AWKWARD_EVERYWHERE = reportWith({
  targets: [{ name: AWKWARD, from: AWKWARD, assumed: [AWKWARD], pin: pinOf(AWKWARD, AWKWARD) }, { name: 'shop' }],
  findings: [
    finding({
      rule: AWKWARD,
      target: AWKWARD,
      resource: { apiVersion: 'v1', kind: 'ConfigMap', name: AWKWARD },
      path: AWKWARD,
      message: AWKWARD,
      fix: `Run this:\n${AWKWARD}`,
      location: { file: AWKWARD, line: 3 },
      change: { before: AWKWARD },
      removal: { project: AWKWARD, version: AWKWARD },
    }),
    finding({ waived: { reason: AWKWARD } }),
  ],
  notChecked: [{ what: AWKWARD, why: AWKWARD, target: AWKWARD, blocking: true }],
});

export function pinOf(chart, version) {
  return {
    chart,
    version,
    source: 'oci://example.invalid/charts',
    floating: false,
    location: { file: `apps/${chart}.yaml`, line: 9 },
  };
}

/** An audit of `size` releases with `each` findings in all but the last: an error in every third, the rest deprecations. */
export function fleetReport(size, each) {
  const targets = Array.from({ length: size }, (_, index) => {
    const blocked = index % 3 === 1;
    const plan = {
      newest: '3.1.0',
      verdict: blocked ? 'fail' : 'pass',
      highestPassing: blocked ? '1.9.2' : '3.1.0',
      blockedBy: blocked ? { version: '2.0.0', rule: 'immutable-field-changed', message: 'It changes.' } : undefined,
    };
    return { name: `prod/app-${index}`, engine: 'flux', pin: pinOf(`app-${index}`, '1.4.0'), plan };
  });
  const removals = [
    { project: 'kubernetes', version: '1.40' },
    { project: 'kubernetes', version: '1.9' },
    { project: 'hermes-operator', version: '0.3.0', date: '2027-01-01' },
    { project: 'kubernetes' },
  ];
  const findings = targets.slice(0, -1).flatMap(({ name: target, plan }) =>
    Array.from({ length: each }, (_, index) =>
      index === 0 && plan.blockedBy
        ? finding({ target })
        : finding({
            target,
            rule: 'deprecated-field',
            surface: 'registry',
            effect: 'deprecated',
            severity: 'warning',
            path: `spec.field${index}`,
            message: `spec.field${index} is deprecated.`,
            removal: removals[index % removals.length],
          }),
    ),
  );
  return reportWith({ targets, findings }, { command: 'audit' });
}
