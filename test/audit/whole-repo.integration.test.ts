// Pull requests that break something between the objects of a repo, each beside one that looks like it and is safe.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mergeReports } from '../../src/audit/merge';
import {
  THIS_REPO,
  application,
  deployment,
  gitRepo,
  helmRelease,
  kustomization,
  object,
  pathSource,
  programsRunBy,
  yaml,
} from '../gitops/support';
import { succeed } from '../support/programs';
import { audited } from './support';

/** A change of `null` deletes the file. */
async function changed(files, changes) {
  const folder = await gitRepo(files, Object.fromEntries(Object.entries(changes).filter(([, text]) => text !== null)));
  for (const [file, text] of Object.entries(changes)) if (text === null) rmSync(join(folder, file));
  await succeed('git', ['remote', 'add', 'origin', THIS_REPO], { cwd: folder });
  return folder;
}

const review = async (files, changes, options = {}) =>
  audited(await changed(files, changes), { base: 'HEAD', offline: true, ...options });

const errorsIn = ({ findings }) =>
  findings
    .filter(({ severity, waived }) => severity === 'error' && !waived)
    .map(({ rule, effect, location }) => `${rule} ${effect} ${location?.file}`);

function judges(base, cases) {
  test.each(cases)('%s', async (_, changes, errors, more = {}) => {
    const report = await review({ ...base, ...more }, changes);
    expect([errorsIn(report), report.verdict]).toEqual([errors, errors.length > 0 ? 'fail' : 'pass']);
  });
}

const chart = (name, templates, values = '{}') => ({
  [`charts/${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
  [`charts/${name}/values.yaml`]: values,
  ...Object.fromEntries(Object.entries(templates).map(([file, text]) => [`charts/${name}/${file}`, text])),
});
const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
const release = (name, from, spec = {}) =>
  yaml(helmRelease(name, undefined, { chart: { spec: { chart: `charts/${from}`, sourceRef } }, ...spec }));
const listing = (...files) => `resources: [${files.join(', ')}]\n`;
const map = (name, data = { a: 'b' }) => yaml(object('v1', 'ConfigMap', name, { data }));
const secret = (name, rest) => yaml(object('v1', 'Secret', name, rest));

function reading(name, field, from) {
  const body = deployment(name);
  body.spec.template.spec.containers[0].envFrom = [{ [field]: { name: from } }];
  return yaml(body);
}

const WEB = chart(
  'web',
  {
    'templates/web.yaml': reading('NAME', 'secretRef', 'LOGIN')
      .replaceAll('NAME', '{{ .Release.Name }}')
      .replace('LOGIN', '{{ .Values.login }}')
      .replace('shop:1', 'shop:{{ .Values.image.tag }}'),
    'templates/extra.yaml': `{{- if .Values.extra.enabled }}\n${map('extra', 'DATA').replace('DATA', '{{ toJson .Values.extra.data }}')}{{- end }}`,
  },
  'login: outside\nimage: { tag: one }\nextra: { enabled: false, data: { a: b } }',
);
const steps = (apps = {}, base = {}) => ({
  'clusters/prod/steps.yaml': yaml(kustomization('base', './base', base), kustomization('apps', './apps', apps)),
});
const FLUX = {
  ...WEB,
  ...steps(),
  'base/settings.yaml': map('settings'),
  'apps/shop.yaml': release('shop', 'web'),
};
const STEPS = 'clusters/prod/steps.yaml';
const shop = (spec) => ({ 'apps/shop.yaml': release('shop', 'web', spec) });

describe('a field of a Flux object', () => {
  const invalid = ['gitops-field-invalid rejected apps/shop.yaml'];
  const schema = {
    type: 'object',
    properties: {
      spec: {
        type: 'object',
        properties: { interval: { type: 'string' }, chart: { 'x-kubernetes-preserve-unknown-fields': true } },
      },
    },
  };
  const older = crdOf('HelmRelease', 'helm.toolkit.fluxcd.io', 'v2', schema);
  judges(FLUX, [
    ['of the wrong type', shop({ suspend: 'true' }), invalid],
    ['that belongs below another', shop({ createNamespace: true }), invalid],
    ['with a misspelt word for a value', shop({ upgrade: { crds: 'createReplace' } }), invalid],
    ['that only a newer controller may have', shop({ canaryAnalysis: {} }), []],
    ["that the repo's own CRD lacks", shop({ maxHistory: 3 }), invalid, { 'base/crd.yaml': older }],
    ['that was wrong before', shop({ timout: '1m', maxHistory: 3 }), [], shop({ timout: '1m' })],
    [
      'in a misspelt kind',
      { 'apps/shop2.yaml': release('two', 'web').replace('HelmRelease', 'HelmRelase') },
      ['gitops-field-invalid rejected apps/shop2.yaml'],
    ],
  ]);
});

describe('a reference', () => {
  const unresolved = (file) => [`reference-unresolved rejected ${file}`];
  const from = (kind, name) => shop({ valuesFrom: [{ kind, name }] });
  const values = { 'apps/values.yaml': map('shop-values', { 'values.yaml': 'login: other' }) };
  const alert = (name) =>
    yaml(
      object('notification.toolkit.fluxcd.io/v1beta3', 'Alert', 'all', {
        spec: { providerRef: { name }, eventSources: [{ kind: 'Kustomization', name: '*' }] },
      }),
    );
  const variables = steps({ postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } });
  judges(FLUX, [
    ['to a near miss', from('ConfigMap', 'shop-value'), unresolved('apps/shop.yaml'), values],
    ['to the wrong kind', from('Secret', 'shop-values'), unresolved('apps/shop.yaml'), values],
    ['to a Secret that may exist outside', from('Secret', 'vault-login'), []],
    ['to variables that go', { 'base/settings.yaml': map('other') }, unresolved(STEPS), variables],
    ['to a provider that is nowhere', { 'base/alert.yaml': alert('chat') }, unresolved('base/alert.yaml')],
    [
      'to a dependency that is nowhere',
      steps({ dependsOn: [{ name: 'storage' }] }),
      [`dependency-missing rejected ${STEPS}`],
    ],
    [
      'to a dependency that was outside before',
      steps({ dependsOn: [{ name: 'storage' }] }),
      [],
      steps({}, { dependsOn: [{ name: 'storage' }] }),
    ],
    ['to a misspelt folder', steps({ path: './aps' }), [`path-missing rejected ${STEPS}`]],
    [
      'to a Kustomization whose file is left out',
      {
        ...steps({ dependsOn: [{ name: 'db' }] }),
        'base/db.yaml': yaml(kustomization('db', './db')),
        'db/map.yaml': map('db'),
      },
      [`dependency-missing rejected ${STEPS}`],
      { 'base/kustomization.yaml': listing('settings.yaml') },
    ],
    [
      "from a chart's pods to a file that is left out",
      { ...shop({ values: { login: 'login' } }), 'apps/login.yaml': secret('login', {}) },
      ['needed-object-missing regression apps/shop.yaml'],
      { 'apps/kustomization.yaml': listing('shop.yaml') },
    ],
    [
      'to a file that a bootstrap script applies',
      { ...shop({ values: { login: 'login' } }), 'bootstrap/login.yaml': secret('login', {}) },
      [],
    ],
  ]);

  test("of a tenant's repo may be to the platform's", async () => {
    const tenant = (spec) => ({ 'deploy/apps.yaml': yaml(kustomization('apps', './apps', spec)) });
    const report = await review(
      { ...tenant(), 'apps/map.yaml': map('a') },
      tenant({ dependsOn: [{ name: 'ingress' }] }),
    );
    expect(report.findings.map(({ rule, effect }) => `${rule} ${effect}`)).toEqual(['dependency-missing breaking']);
  });
});

describe('a cycle', () => {
  const child = (spec) => ({
    'apps/child.yaml': yaml(kustomization('child', './child', spec)),
    'child/map.yaml': map('child'),
  });
  const onParent = child({ dependsOn: [{ name: 'apps' }] });
  const checksChild = steps({ healthChecks: [{ kind: 'Kustomization', name: 'child', namespace: 'team' }] });
  judges(FLUX, [
    ['through a parent that waits', onParent, ['dependency-cycle rejected apps/child.yaml'], steps({ wait: true })],
    ['that a health check closes', checksChild, [`dependency-cycle rejected ${STEPS}`], onParent],
    ['is none where the parent does not wait', onParent, []],
    ['of one release', shop({ dependsOn: [{ name: 'shop' }] }), ['dependency-cycle rejected apps/shop.yaml']],
    [
      'of a parent that depends on its new child',
      { ...child(), ...steps({ dependsOn: [{ name: 'child' }] }) },
      [`dependency-cycle rejected ${STEPS}`],
    ],
  ]);
});

describe('two owners', () => {
  test('are none where nothing says that their charts share a cluster', async () => {
    const inflated = (cluster) => ({
      [`${cluster}/kustomization.yaml`]:
        'helmGlobals: { chartHome: ../charts }\nhelmCharts: [{ name: web, releaseName: shop }]',
    });
    const report = await review({ ...WEB, ...inflated('east') }, inflated('west'));
    expect([report.targets.length, report.findings.filter(({ rule }) => rule === 'object-owned-twice')]).toEqual([
      1,
      [],
    ]);
  });

  const namespace = yaml({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team' } });
  judges(FLUX, [
    [
      "of a chart's object and a manifest",
      { 'base/web.yaml': yaml(deployment('shop')) },
      ['object-owned-twice regression base/web.yaml'],
    ],
    [
      'that are two HelmReleases of one release',
      { 'base/copy.yaml': release('copy', 'web', { releaseName: 'shop' }) },
      ['object-owned-twice regression base/copy.yaml'],
    ],
    ['of a Namespace', { 'apps/ns.yaml': namespace }, [], { 'base/ns.yaml': namespace }],
    ['are one after a move', { 'base/settings.yaml': map('other'), 'apps/settings.yaml': map('settings') }, []],
  ]);
});

function crdOf(
  kind,
  group,
  version = 'v1',
  openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
) {
  const plural = `${kind.toLowerCase()}s`;
  const versions = [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }];
  const spec = { group, scope: 'Namespaced', names: { kind, plural }, versions };
  return yaml({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec,
  });
}

describe('a custom resource', () => {
  const topic = { 'apps/topic.yaml': yaml(object('bus.example.com/v1', 'Topic', 'orders')) };
  const bus = (spec) => ({ 'base/bus.yaml': release('bus', 'bus', spec) });
  const BUS = chart('bus', {
    'crds/topic.yaml': crdOf('Topic', 'bus.example.com'),
    'templates/bus.yaml': yaml(deployment('bus')),
  });
  const missing = ['crd-not-installed rejected apps/topic.yaml'];
  judges({ ...FLUX, ...BUS }, [
    ['whose operator is installed', topic, [], bus()],
    ['whose operator depends on it', { ...topic, ...bus(), ...steps({}, { dependsOn: [{ name: 'apps' }] }) }, missing],
    [
      'whose operator is left out',
      { ...topic, ...bus() },
      missing,
      { 'base/kustomization.yaml': listing('settings.yaml') },
    ],
    ['whose CRD is skipped', topic, missing, bus({ install: { crds: 'Skip' }, upgrade: { crds: 'Skip' } })],
    ['whose CRD may come from outside', topic, []],
    [
      'whose operator goes and leaves its CRD',
      { 'base/bus.yaml': null },
      ['operator-removed regression apps/topic.yaml'],
      { ...topic, ...bus() },
    ],
  ]);
});

describe("what another release's objects use", () => {
  const external = (name) => ({
    'base/login.yaml': yaml(
      object('external-secrets.io/v1', 'ExternalSecret', 'login', { spec: { target: { name } } }),
    ),
  });
  const usesLogin = shop({ values: { login: 'login' } });
  const plain = { 'base/login.yaml': secret('login', { stringData: { user: 'shop' } }) };
  const issuer = (name) => ({
    'base/issuer.yaml': yaml({ apiVersion: 'cert-manager.io/v1', kind: 'ClusterIssuer', metadata: { name } }),
  });
  const ingress = yaml(
    object('networking.k8s.io/v1', 'Ingress', 'site', {
      metadata: { annotations: { 'cert-manager.io/cluster-issuer': 'public' } },
      spec: { defaultBackend: { service: { name: 'site', port: { number: 80 } } } },
    }),
  );
  const site = { ...chart('site', { 'templates/ingress.yaml': ingress }), 'apps/site.yaml': release('site', 'site') };
  judges(FLUX, [
    [
      'a Secret that is made under another name',
      external('new-login'),
      ['needed-object-missing regression apps/shop.yaml'],
      { ...external('login'), ...usesLogin },
    ],
    ['a Secret that an operator makes from now on', external('login'), [], { ...plain, ...usesLogin }],
    [
      'a Secret that moves',
      { 'base/login.yaml': null, 'apps/login.yaml': plain['base/login.yaml'] },
      [],
      { ...plain, ...usesLogin },
    ],
    [
      'an issuer that is renamed',
      issuer('acme'),
      ['reference-broken regression charts/site/templates/ingress.yaml'],
      { ...issuer('public'), ...site },
    ],
  ]);

  test('is rendered only where the change can reach it', async () => {
    const folder = await changed(
      { ...FLUX, 'apps/other.yaml': release('bystander', 'web') },
      shop({ values: { image: { tag: 'two' } } }),
    );
    const programs = await programsRunBy(() => audited(folder, { base: 'HEAD' }));
    expect(['shop', 'bystander'].map((name) => programs.some((line) => line.includes(` ${name} `)))).toEqual([
      true,
      false,
    ]);
  });
});

describe('a new values key', () => {
  const unread = ['values-key-unread regression apps/shop.yaml'];
  judges(FLUX, [
    ['that is dotted in one word', shop({ values: { 'image.tag': 'two' } }), unread],
    ['at the wrong level', shop({ values: { tag: 'two' } }), unread],
    [
      'in a new release',
      { 'apps/two.yaml': release('two', 'web', { values: { image: { tga: 'two' } } }) },
      ['values-key-unread regression apps/two.yaml'],
    ],
    ['below a switch that is off', shop({ values: { extra: { data: { colour: 'red' } } } }), []],
    [
      'beside one that was dead before',
      shop({ values: { tag: 'two', login: 'other' } }),
      [],
      shop({ values: { tag: 'one' } }),
    ],
  ]);
});

describe('SOPS', () => {
  const cipher = 'ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]';
  const sealed = (stringData) =>
    secret('token', { stringData, sops: { encrypted_regex: '^(data|stringData)$', mac: cipher } });
  const RULES = {
    '.sops.yaml': 'creation_rules: [{ path_regex: apps/.*\\.yaml }]',
    ...steps({ decryption: { provider: 'sops' } }),
  };
  const clear = ['sops-in-the-clear regression apps/token.yaml'];
  judges({ ...FLUX, ...RULES }, [
    [
      'a new Secret that a rule takes in',
      { 'apps/token.yaml': secret('token', { stringData: { key: 'hunter-two' } }) },
      clear,
    ],
    [
      'a value that is added by hand',
      { 'apps/token.yaml': sealed({ key: cipher, more: 'hunter-two' }) },
      clear,
      { 'apps/token.yaml': sealed({ key: cipher }) },
    ],
    ['a Secret of variables', { 'apps/token.yaml': secret('token', { stringData: { key: '${KEY}' } }) }, []],
    [
      'decryption that is taken away',
      steps(),
      ['sops-not-decrypted rejected apps/token.yaml', 'unknown-field rejected apps/token.yaml'],
      { 'apps/token.yaml': sealed({ key: cipher }) },
    ],
  ]);
});

describe('Argo CD', () => {
  const project = (spec) => ({
    'argocd/project.yaml': yaml(
      object('argoproj.io/v1alpha1', 'AppProject', 'retail', {
        spec: {
          sourceRepos: ['https://git.example.com/platform/*'],
          destinations: [{ server: '*', namespace: 'team' }],
          ...spec,
        },
      }),
    ),
  });
  const app = (name, spec = {}) =>
    yaml(application(name, pathSource('charts/web'), { spec: { project: 'retail', ...spec } }));
  const ARGO = {
    ...WEB,
    ...project(),
    'root/root.yaml': yaml(application('root', pathSource('argocd'))),
    'argocd/shop.yaml': app('shop'),
  };
  const forbidden = ['project-forbids rejected argocd/shop.yaml'];
  judges(ARGO, [
    [
      "a project that narrows under a chart's kind",
      project({ namespaceResourceBlacklist: [{ group: 'apps', kind: '*' }] }),
      forbidden,
    ],
    ['a project whose * stops at a slash', project({ sourceRepos: ['https://git.example.com/*'] }), forbidden],
    ['a project whose ** does not', project({ sourceRepos: ['https://git.example.com/**'] }), []],
    [
      'a misspelt project',
      { 'argocd/shop.yaml': app('shop', { project: 'retial' }) },
      ['reference-unresolved rejected argocd/shop.yaml'],
    ],
    [
      'a field that client-side apply drops',
      { 'argocd/shop.yaml': app('shop', { syncPolicy: { prune: true } }) },
      ['gitops-field-invalid regression argocd/shop.yaml'],
    ],
    [
      'two Applications of one name',
      { 'argocd/shop-copy.yaml': app('shop', { revisionHistoryLimit: 1 }) },
      ['object-owned-twice regression argocd/shop-copy.yaml'],
    ],
  ]);
});

describe('the report', () => {
  const broken = { ...shop({ timout: '1m', values: { login: 'other' } }), ...steps({ dependsOn: [{ name: 'bsae' }] }) };

  test('names the line and the near miss, and --only narrows it', async () => {
    const { findings } = await review(FLUX, broken, { only: ['team/shop'] });
    const line = broken['apps/shop.yaml'].split('\n').findIndex((text) => text.includes('timout')) + 1;
    expect(findings).toMatchObject([{ target: 'prod/team/shop', path: 'spec.timout', location: { line } }]);
    expect(findings[0].message).toContain('"timeout"');
  });

  test('is the same from shards', async () => {
    const folder = await changed(FLUX, broken);
    const shards = await Promise.all(
      [1, 2, 3].map((index) => audited(folder, { base: 'HEAD', shard: { index, count: 3 } })),
    );
    const whole = await audited(folder, { base: 'HEAD' });
    expect(errorsIn(whole)).toHaveLength(2);
    expect(mergeReports(shards.map((report) => ({ file: 'shard', report }))).findings).toEqual(whole.findings);
  });

  test('with no base has what is wrong today', async () => {
    expect(errorsIn(await audited(await changed(FLUX, broken)))).toEqual([
      `dependency-missing rejected ${STEPS}`,
      'gitops-field-invalid rejected apps/shop.yaml',
    ]);
  });
});
