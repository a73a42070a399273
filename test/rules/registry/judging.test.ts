import { describe, expect, test } from 'vitest';
import { HALOS_REPO, INSTANCE, deployment, helmRelease, object, placesOf, scan } from '../../support/registry';

const effectsOf = (content, targets) =>
  scan({ 'a.yaml': content }, { targets }).map(({ rule, effect }) => `${rule} ${effect}`);
const running = (image, rest) => deployment({ containers: [{ image, ...rest }] });

describe('stages', () => {
  const cronJob = object('batch/v1beta1', 'CronJob');

  test.each([
    ['1.20', 'deprecated-api note'],
    ['1.24.9', 'deprecated-api deprecated'],
    ['v1.25.0-eks-1', 'removed-api rejected'],
  ])('at Kubernetes %s', (kubernetes, outcome) => {
    expect(effectsOf(cronJob, { kubernetes })).toEqual([outcome]);
  });

  test('an unknown version warns, and says in which the surface goes', () => {
    const [finding] = scan({ 'a.yaml': cronJob });
    expect(finding).toMatchObject({ effect: 'deprecated', removal: { project: 'kubernetes', version: '1.25' } });
    expect(finding.message).toMatch(/1\.25.*--target kubernetes=/);
  });

  test('a schedule is never an error', () => {
    expect(effectsOf(INSTANCE, { hermes: '0.9.0' })).toEqual(['deprecated-field deprecated']);
  });

  test.each([
    ['0.1.20', '2026-12-25', /0\.3\.0.*2027-01-01.*2 minor releases.*7 days/],
    ['0.3.0', '2026-12-31', /2027-01-01, 1 day\b/],
    ['0.3.0', '2027-01-01', /any release/],
  ])('the time left at %s on %s', (hermes, today, words) => {
    expect(scan({ 'a.yaml': INSTANCE }, { targets: { hermes }, today })[0].message).toMatch(words);
  });

  test('a strict operator refuses what it would warn about', () => {
    const operator = (value) =>
      running('hermes-operator:0.1.20', { env: [{ name: 'HERMES_OPERATOR_FAIL_ON_DEPRECATED', value }] });
    expect(effectsOf([INSTANCE, operator('true')])).toEqual(['deprecated-field rejected']);
    expect(effectsOf([INSTANCE, operator('false')])).toEqual(['deprecated-field deprecated']);
  });
});

describe('Kubernetes', () => {
  const seccomp = { annotations: { 'seccomp.security.alpha.kubernetes.io/pod': 'runtime/default' } };
  const affinity = {
    nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'beta.kubernetes.io/arch' }] }] } },
  };

  test.each([
    [deployment({}, seccomp), 'removed-field regression'],
    [
      deployment({}, { annotations: { 'container.apparmor.security.beta.kubernetes.io/shop': 'a' } }),
      'deprecated-field deprecated',
    ],
    [deployment({ nodeSelector: { 'beta.kubernetes.io/os': 'linux' } }), 'deprecated-field deprecated'],
    [deployment({ affinity }), 'deprecated-field deprecated'],
    [
      deployment({ topologySpreadConstraints: [{ topologyKey: 'failure-domain.beta.kubernetes.io/zone' }] }),
      'deprecated-field deprecated',
    ],
    [deployment({ serviceAccount: 'a' }), 'deprecated-field deprecated'],
    [deployment({ volumes: [{ glusterfs: {} }] }), 'removed-field regression'],
    [object('v1', 'PersistentVolume', { spec: { awsElasticBlockStore: {} } }), 'removed-field deprecated'],
    [object('v1', 'Endpoints'), 'deprecated-api deprecated'],
  ])('finds case %#', (manifest, outcome) => {
    expect(effectsOf(manifest, { kubernetes: '1.34' })).toEqual([outcome]);
  });

  test.each([
    deployment({ securityContext: { seccompProfile: { type: 'RuntimeDefault' } } }, seccomp),
    deployment({ tolerations: [{ key: 'node-role.kubernetes.io/master' }] }),
    deployment({ serviceAccount: 'a', serviceAccountName: 'a' }),
    object('v1', 'Service', { spec: { trafficDistribution: 'PreferSameNode' } }),
    object('serving.knative.dev/v1', 'Service', { spec: { loadBalancerIP: 'a' } }),
    object('v1', 'ConfigMap', { data: { repositories: 'a', constructor: 'b' } }),
    object('networking.istio.io/v1alpha3', 'VirtualService'),
    object('gateway.networking.k8s.io/v1beta1', 'HTTPRoute'),
    object('external-secrets.io/v1alpha1', 'PushSecret'),
    object('monitoring.coreos.com/v1alpha1', 'ScrapeConfig'),
    object('argoproj.io/v1alpha1', 'Application', { spec: 'no map' }),
  ])('passes look-alike %#', (manifest) => {
    expect(effectsOf(manifest, { kubernetes: '1.36' })).toEqual([]);
  });
});

describe("the repo's own pins", () => {
  const secret = object('external-secrets.io/v1beta1', 'ExternalSecret');
  const source = (tag) =>
    object('source.toolkit.fluxcd.io/v1', 'OCIRepository', {
      spec: { url: 'oci://example/external-secrets', ref: { tag } },
    });
  const byReference = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {
    spec: { chartRef: { kind: 'OCIRepository', name: 'shop' } },
  });

  test.each([
    ['a HelmRelease', [helmRelease('external-secrets', '0.17.0')], 'removed-api rejected'],
    ['a chartRef', [byReference, source('1.0.0')], 'removed-api rejected'],
    ['an image', [running('example/external-secrets/external-secrets:v0.18.1')], 'removed-api rejected'],
    ['a range', [helmRelease('external-secrets', '>=0.1')], 'deprecated-api deprecated'],
    [
      'pins on both sides of the removal',
      [helmRelease('external-secrets', '0.16.0'), byReference, source('1.0.0')],
      'deprecated-api deprecated',
    ],
    [
      'a chart that serves it again',
      [helmRelease('external-secrets', '1.3.0', { values: { crds: { unsafeServeV1Beta1: true } } })],
      'deprecated-api deprecated',
    ],
  ])('%s', (_, pins, outcome) => {
    expect(effectsOf([secret, ...pins])).toEqual([outcome]);
  });

  test('--target beats a pin', () => {
    expect(effectsOf([secret, helmRelease('external-secrets', '0.16.0')], { 'external-secrets': '0.17' })).toEqual([
      'removed-api rejected',
    ]);
  });

  test("a chart's version is turned into the project's", () => {
    const route = object('traefik.containo.us/v1alpha1', 'IngressRoute');
    expect(effectsOf([route, helmRelease('traefik', '27.0.2')])).toEqual(['deprecated-api deprecated']);
    expect(effectsOf([route, helmRelease('traefik', '28.0.0')])).toEqual(['removed-api regression']);
  });

  test.each([
    ['standard', 'rejected'],
    ['experimental', 'deprecated'],
  ])("Gateway API's %s channel", (channel, effect) => {
    const resources = [
      `https://example.test/kubernetes-sigs/gateway-api/releases/download/v1.1.0/${channel}-install.yaml`,
    ];
    const files = {
      'a.yaml': object('gateway.networking.k8s.io/v1alpha2', 'ReferenceGrant'),
      'kustomization.yaml': { resources },
    };
    expect(scan(files)).toMatchObject([{ effect }]);
  });

  test('a pin beyond the last known chart version is not taken for an old one', () => {
    const project = object('argoproj.io/v1alpha1', 'AppProject', { spec: { signatureKeys: [] } });
    expect(effectsOf([project, helmRelease('argo-cd', '8.0.0')])).toEqual(['deprecated-field note']);
    expect(effectsOf([project, helmRelease('argo-cd', '99.0.0')])).toEqual(['deprecated-field deprecated']);
  });

  test("another publisher's chart of the same name pins nothing", () => {
    const from = (name) =>
      object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', {
        spec: { chart: { spec: { chart: 'cert-manager', version: '0.9.0', sourceRef: { name } } } },
      });
    const issuer = object('cert-manager.io/v1', 'Issuer');
    expect(effectsOf([issuer, from('jetstack')])).toEqual(['api-too-new rejected']);
    expect(effectsOf([issuer, from('bitnami')])).toEqual([]);
  });

  test('an unknown channel gets the benefit of the doubt', () => {
    const route = object('gateway.networking.k8s.io/v1alpha2', 'TCPRoute');
    expect(effectsOf(route, { 'gateway-api': '1.6.0' })).toEqual(['deprecated-api deprecated']);
    expect(effectsOf(route, { 'gateway-api': '1.6.0+standard' })).toEqual(['removed-api rejected']);
  });
});

describe('Halos', () => {
  const policies = Object.fromEntries(Object.entries(HALOS_REPO).filter(([name]) => name.endsWith('.yaml')));
  const v1 = HALOS_REPO['toggles/done.yaml'];

  test('warns once a file, names the command, and notes the new digest', () => {
    const findings = scan(policies);
    const warnings = findings.filter(({ severity }) => severity === 'warning');
    expect(placesOf(warnings)).toEqual([
      'deprecated-api halos.yaml:2',
      'deprecated-api gateway.yaml:2',
      'deprecated-api rings/all.yaml:1',
    ]);
    expect(warnings[2]).toMatchObject({
      message: expect.stringMatching(/in 2 documents.*until halos.dev\/v2/),
      fix: expect.stringContaining('hermes-check migrate'),
    });
    expect(findings.slice(3)).toMatchObject([
      { rule: 'migration-side-effect', effect: 'note', message: expect.stringContaining('content digest') },
    ]);
  });

  test("passes v1, and other projects' Gateway and Rollout", () => {
    expect(effectsOf(v1)).toEqual([]);
    expect(
      effectsOf([object('gateway.networking.k8s.io/v1', 'Gateway'), object('argoproj.io/v1alpha1', 'Rollout')]),
    ).toEqual([]);
  });

  test.each([
    [{}, { halo: '0.0.9' }],
    [{}, { halos: '0.0.9' }],
    [{ 'b.yaml': running('example/dshakes/halo-server:v0.0.9') }, { halo: '0.1.0' }],
    [{ '.gitlab-ci.yml': 'variables: { HALOS_VERSION: v0.0.9 }\n' }, {}],
    [{ 'halos-values.yaml': { server: { image: { repository: 'dshakes/halo-server', tag: '0.0.9' } } } }, {}],
    [{ 'ci.yml': 'steps:\n  - uses: dshakes/halos@v0.0.9\n' }, {}],
    [{ 'ci.yml': 'steps:\n  - uses: dshakes/halos@v0.4.0\n    with: { version: v0.0.9 }\n' }, {}],
    [{ 'ci.yml': 'steps:\n  - with:\n      version: "0.0.9"\n    uses: dshakes/halos@main\n' }, {}],
  ])('a reader before 0.1.0 rejects v1: %j %j', (pins, targets) => {
    expect(scan({ 'a.yaml': v1, ...pins }, { targets })[0]).toMatchObject({ rule: 'api-too-new', effect: 'rejected' });
  });

  test("an action's ref does not count beside its version input, and neither does another step's", () => {
    const steps =
      '- uses: dshakes/halos@v0.0.9\n  with: { version: v0.1.0 }\n- uses: dshakes/halos@v0.1.0\n- with: { version: 0.0.1 }\n';
    expect(scan({ 'a.yaml': v1, 'ci.yml': steps })).toEqual([]);
  });

  test('halo-proxy and halod never block it', () => {
    const files = {
      'a.yaml': v1,
      'b.yaml': running('dshakes/halo-proxy:0.0.1'),
      'c.yaml': 'apiVersion: halos.dev/snapshot/v1\nkind: Snapshot\n',
    };
    expect(scan(files, { targets: { halod: '0.0.1', halo: '0.1.0' } })).toEqual([]);
  });
});
