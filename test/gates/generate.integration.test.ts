// The plugin's command as Argo CD runs it, against a real API server on which each app's state is laid out by hand.
import { once } from 'node:events';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { PLUGIN_PARAMETERS } from '../../src/declarations/argocd/plugin';
import { parseManifests } from '../../src/yaml/manifests';
import { IN_CLUSTER, prepareForArgo } from '../support/argo';
import { startCluster } from '../support/cluster';
import { temporaryFolder, writeFiles } from '../support/files';
import { ROOT, hermesCheck } from '../support/programs';
import { below, deployByHand, gitRepository, shopChart, waiverConfig } from './shop';

vi.setConfig({ testTimeout: 480_000 });

const PRUNING = { syncPolicy: { automated: { prune: true } } };

let cluster, kubeconfig;
beforeAll(async () => {
  cluster = await startCluster();
  kubeconfig = await prepareForArgo(cluster);
});
afterAll(() => cluster?.stop());

function generate(name, repo, revision, { parameters = {}, ...env } = {}) {
  const given = Object.entries(parameters).map(([key, value]) => ({
    name: key,
    [Array.isArray(value) ? 'array' : 'string']: value,
  }));
  return hermesCheck(['argocd', 'generate'], {
    cwd: join(repo.folder, 'app'),
    env: {
      KUBECONFIG: kubeconfig,
      HERMES_CHECK_DEADLINE: '600',
      HERMES_CHECK_TIMEOUT: '600',
      ARGOCD_APP_NAME: name,
      ARGOCD_APP_NAMESPACE: name,
      ARGOCD_APP_PROJECT_NAME: 'default',
      ARGOCD_APP_REVISION: revision,
      ARGOCD_APP_SOURCE_REPO_URL: repo.url,
      ARGOCD_APP_SOURCE_PATH: 'app',
      ARGOCD_APP_PARAMETERS: JSON.stringify(given),
      KUBE_VERSION: '1.34.3',
      ...env,
    },
  });
}

/** An app that has synced the chart, and a way to run the plugin on a further commit. */
async function deployed(name, spec = {}, applyFlags = []) {
  const repo = gitRepository(below('app', shopChart()));
  const source = { repoURL: repo.url, path: 'app', targetRevision: 'main', plugin: { name: 'hermes-check' } };
  const patch = await deployByHand(cluster, name, join(repo.folder, 'app'), applyFlags, {
    spec: { source, destination: { server: IN_CLUSTER, namespace: name }, ...spec },
    status: { history: [{ id: 0, revision: repo.first, source }] },
  });
  const run = (values, env = {}, files = {}) =>
    generate(name, repo, repo.commit({ ...below('app', shopChart(values)), ...files }), env);
  return { repo, source, patch, run };
}

function expectBlock(result, pattern, code = 1) {
  expect(result.stderr).toMatch(/^BLOCKED: /);
  expect(result.stderr).toMatch(pattern);
  expect(result).toMatchObject({ code, stdout: '' });
}

function expectPass(result, pattern = /^PASSED: /) {
  expect(result.stderr).toMatch(pattern);
  expect(result.code).toBe(0);
  expect(parseManifests(result.stdout, 'stdout').map(({ kind }) => kind)).toContain('Deployment');
}

describe('the baseline', () => {
  it.each([
    ['client', []],
    ['server', ['--server-side']],
  ])('is the live objects when the history is out of reach (%s-side apply)', async (side, flags) => {
    const { repo } = await deployed(`live-${side}`, PRUNING, flags);
    rmSync(join(repo.folder, '.git'), { recursive: true });
    const run = (values) => generate(`live-${side}`, repo, '1'.repeat(40), { parameters: { values } });
    expectPass(await run('tag: two'), /^PASSED: .*blocks \(\d not checked\)/);
    const result = await run('{tier: api, storage: false}');
    expectBlock(result, /\(2 errors[^]*spec\.selector[^]*data-deleted[^]*only live objects/);
  });

  it('is missing after a force push, which blocks an app with values, in a shallow clone too', async () => {
    const { repo, source, patch, run } = await deployed('forced');
    await patch({ status: { history: [{ id: 0, revision: 'a'.repeat(40), source }] } });
    const parameters = { values: 'tag: mine' };
    expectBlock(await run({}, { parameters }), /Not checked: [^]*a{40}[^]*warn-only/, 2);
    expectPass(await run({}));
    expectPass(await run({}, { parameters, HERMES_CHECK_WITHOUT_BASELINE: 'pass' }));
    writeFiles(repo.folder, { '.git/shallow': `${repo.first}\n` });
    expectBlock(await run({}, { parameters }), /Not checked: [^]*a{40}/, 2);
  });

  it('holds tracked objects that the history does not show, as when the namespace changes', async () => {
    const { patch, run } = await deployed('moving', PRUNING);
    const claim = { version: 'v1', kind: 'PersistentVolumeClaim', namespace: 'moving', name: 'moving-data' };
    await patch({ status: { resources: [claim] } });
    expectBlock(await run({}, { ARGOCD_APP_NAMESPACE: 'default' }), /data-deleted[^]*moving\/moving-data/);
  });

  it("is pruned despite the app's Prune=false, where the image is for an Argo CD before 3.4", async () => {
    const { patch, run } = await deployed('older', PRUNING);
    await patch({ spec: { syncPolicy: { syncOptions: ['Prune=false'] } } });
    const parameters = { values: 'storage: false' };
    expectPass(await run({}, { parameters, HERMES_CHECK_ARGOCD_VERSION: 'v3.4.3' }));
    expectBlock(await run({}, { parameters, HERMES_CHECK_ARGOCD_VERSION: 'v3.3.0' }), /data-deleted/);
  });

  it('keeps its own release name', async () => {
    const { run } = await deployed('renamed', PRUNING);
    expectBlock(await run({}, { ARGOCD_ENV_RELEASE_NAME: 'other' }), /data-deleted[^]*renamed-data/);
  });

  it('is the matching source alone in an app with several', async () => {
    const { repo, source, patch, run } = await deployed('several', PRUNING);
    const sources = [{ repoURL: repo.url, path: 'extra' }, source];
    await patch({ spec: { sources }, status: { history: [{ sources, revisions: [repo.first, repo.first] }] } });
    const tracking = { 'argocd.argoproj.io/tracking-id': 'several:/PersistentVolumeClaim:several/extra' };
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const claims = '/api/v1/namespaces/several/persistentvolumeclaims';
    await cluster.request('POST', claims, { metadata: { name: 'extra', annotations: tracking }, spec });
    expectPass(await run({ tag: 'two' }));
    expectBlock(await run({ storage: false }), /\(1 error[^]*several-data/);
  });

  it('is nothing for an app that is being created, unless its project is missing too', async () => {
    const repo = gitRepository(below('app', shopChart({ tier: 'not a label' })));
    expectPass(await generate('new', repo, repo.first));
    const lost = await generate('new', repo, repo.first, { HERMES_CHECK_ARGOCD_NAMESPACE: 'default' });
    expectBlock(lost, /Application.*project/, 2);
  });

  it('blocks when it cannot be read, unless the operator chose otherwise', async () => {
    const repo = gitRepository(below('app', shopChart()));
    const env = { KUBECONFIG: join(repo.folder, 'none') };
    const asked = { ...env, ARGOCD_ENV_HERMES_CHECK_WITHOUT_BASELINE: 'pass', parameters: { 'fail-on': 'never' } };
    expectBlock(await generate('blind', repo, repo.first, asked), /no cluster/, 2);
    expectPass(await generate('blind', repo, repo.first, { ...env, HERMES_CHECK_WITHOUT_BASELINE: 'pass' }));
  });

  it('comes from a remote destination, through a context or a cluster Secret', async () => {
    const { repo, patch, run } = await deployed('remote', { destination: { name: 'edge', namespace: 'remote' } });
    expectBlock(await run({ tier: 'api' }), /spec\.selector[^]*context.*edge/);

    await patch({ status: { history: [{ revision: '0'.repeat(40), source: { repoURL: repo.url, path: 'app' } }] } });
    expectBlock(await run({ tier: 'api' }), /edge.*last sync/, 2);

    const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
    const folder = temporaryFolder({ config: { ...config, contexts: [{ ...config.contexts[0], name: 'edge' }] } });
    expectBlock(await run({ tier: 'api' }, { HERMES_CHECK_DESTINATIONS: join(folder, 'config') }), /spec\.selector/);

    const tlsClientConfig = { caData: readFileSync(cluster.caFile, 'base64') };
    await cluster.request('POST', '/api/v1/namespaces/argocd/secrets', {
      metadata: { name: 'edge', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
      stringData: {
        name: 'edge',
        server: cluster.url,
        config: JSON.stringify({ bearerToken: cluster.token, tlsClientConfig }),
      },
    });
    expectBlock(await run({ tier: 'api' }, { KUBECONFIG: cluster.kubeconfig }), /spec\.selector/);
  });
});

describe('the verdict', () => {
  it('follows pruning and sync options', async () => {
    const { patch, run } = await deployed('options');
    expectPass(await run({ storage: false }));
    await patch({ operation: { sync: { prune: true } } });
    expectBlock(await run({ storage: false }), /data-deleted/);
    await patch({ operation: { sync: { syncStrategy: { hook: { force: true } } } } });
    expect((await run({ tier: 'api' })).stderr).not.toContain('(rejected)');
    await patch({ operation: null, spec: { syncPolicy: { syncOptions: ['Force=true'] } } });
    expectBlock(await run({ tier: 'api' }), /\(rejected\)[^]*refresh.*hard/);
  });

  it('only warns of a CRD that may arrive during the sync', async () => {
    const { repo, source, patch, run } = await deployed('awaiting');
    const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'one' } };
    expectBlock(await run({}, {}, { 'app/templates/widget.yaml': widget }), /api-not-served/);
    await patch({ spec: { syncPolicy: { syncOptions: ['SkipDryRunOnMissingResource=true'] } } });
    expectPass(await run({}), /^PASSED[^]*Widget/);
    await patch({ spec: { syncPolicy: null, sources: [{ repoURL: repo.url, path: 'crds' }, source] } });
    expectPass(await run({}), /^PASSED[^]*Widget[^]*source/);
  });

  it('says why a waiver does not work, and takes none from a neighbour', async () => {
    const { patch, run } = await deployed('waived', PRUNING);
    const [waiver] = waiverConfig('data-deleted', 'PersistentVolumeClaim/*').waivers;
    const carrying = (text) => ({ annotations: { 'hermes-check/waive': text } });
    for (const [name, text] of Object.entries({ wide: JSON.stringify([waiver]), broken: '[' })) {
      await cluster.request('POST', '/api/v1/namespaces/waived/configmaps', { metadata: { name, ...carrying(text) } });
    }
    const expired = { '.hermes-check.yaml': { version: 1, waivers: [{ ...waiver, expires: '2020-01-31' }] } };
    expectBlock(await run({ storage: false }, {}, expired), /expired on 2020-01-31[^]*in \.hermes-check\.yaml:\n/);
    await patch({ metadata: carrying(JSON.stringify([{ ...waiver, rule: 'data-delete' }])) });
    expectBlock(await run({ storage: false }), /did you mean "data-deleted"\?[^]*parameter warn-only/, 2);
  });

  it('can be lowered by an app, but not below the floor', async () => {
    const { patch, run } = await deployed('floor', PRUNING);
    const waiver = waiverConfig('data-deleted', 'PersistentVolumeClaim/floor-data');
    const annotate = (value) => patch({ metadata: { annotations: { 'hermes-check/waive': value } } });
    const dropped = { storage: false };
    const config = (content) => ({ '.hermes-check.yaml': content });

    expectPass(
      await run(dropped, { parameters: { 'warn-only': 'true' } }),
      /^NOT BLOCKED \(warn-only\)[^]*data-deleted/,
    );
    expectBlock(await run(dropped, { HERMES_CHECK_WARN_ONLY: 'true', ARGOCD_ENV_WARN_ONLY: 'false' }), /data-deleted/);
    expectPass(await run(dropped, { parameters: { 'fail-on': 'never' } }));
    expectPass(await run(dropped, {}, config({ version: 1, severity: { 'data-loss': 'warning' } })));
    await annotate(JSON.stringify(waiver.waivers));
    expectPass(await run(dropped, {}, config(null)));

    const lowered = { HERMES_CHECK_FLOOR: 'error', parameters: { 'warn-only': 'true', 'fail-on': 'never' } };
    const everything = config({ ...waiver, failOn: 'never', severity: { 'data-loss': 'info' } });
    const held = await run(dropped, lowered, everything);
    expectBlock(held, /error \(data-loss\)[^]*operator/);
    expect(held.stderr).not.toContain('To accept');
    expectBlock(await run(dropped, lowered, config('waivers: [')), /\.hermes-check\.yaml/, 2);

    const operators = join(temporaryFolder(config(waiver)), '.hermes-check.yaml');
    expectPass(await run(dropped, { ...lowered, HERMES_CHECK_CONFIG: operators }, config(null)));
    expectPass(await run({ tier: 'api' }, { ...lowered, HERMES_CHECK_FLOOR: 'data-loss' }));
  });

  it('stays within a few kB and keeps its waivers, however much is wrong', async () => {
    const { run } = await deployed('many');
    const invalid =
      '{{ range until 300 }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: Größe_{{ . }}}}\n{{ end }}';
    const result = await run({}, {}, { 'app/templates/many.yaml': invalid });
    expectBlock(result, /And \d+ more findings[^]*To accept this[^]*reason: /);
    expect(Buffer.byteLength(result.stderr)).toBeLessThanOrEqual(4096);
  });
});

describe('faults', () => {
  it('ends itself when the cluster does not answer', async () => {
    const silent = createServer(() => {});
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    const repo = gitRepository(below('app', shopChart()));
    const env = { HELM_KUBEAPISERVER: `http://127.0.0.1:${silent.address().port}`, HERMES_CHECK_DEADLINE: '2' };
    expectBlock(await generate('slow', repo, repo.first, env), /no answer within 2 s/, 2);
    silent.close().closeAllConnections();
  });

  it('prints no manifests when the source does not render, even under warn-only', async () => {
    const repo = gitRepository(below('app', { ...shopChart(), 'templates/z.yaml': '{{ fail "broken" }}' }));
    expectBlock(await generate('bad', repo, repo.first, { HERMES_CHECK_WARN_ONLY: 'true' }), /broken/, 2);
    expectBlock(await generate('bad', repo, repo.first, { parameters: { value: 'a: b' } }), /no parameter value;/, 2);
  });

  it('prints no manifests when one is misspelt, which would leave its object to be pruned', async () => {
    const repo = gitRepository({ 'app/a.yaml': 'apiVersion: v1\nKind: ConfigMap\nmetadata: {name: a}\n' });
    expectBlock(await generate('typo', repo, repo.first, { HERMES_CHECK_WARN_ONLY: 'true' }), /a\.yaml:1: .*Kind/, 2);
  });

  it('reads nothing outside the repo', async () => {
    const outside = join(temporaryFolder({ 'private.yaml': 'tag: private' }), 'private.yaml');
    const repo = gitRepository(below('app', shopChart()));
    const climbing = { parameters: { 'values-files': [`../../..${outside}`] } };
    expectBlock(await generate('nosy', repo, repo.first, climbing), /outside the repository/, 2);
    symlinkSync(outside, join(repo.folder, 'app/linked.yaml'));
    expectBlock(await generate('nosy', repo, repo.first), /leads out of the repository/, 2);
  });
});

it('announces each parameter in the form that it takes', () => {
  const [{ body }] = parseManifests(readFileSync(join(ROOT, 'deploy/argocd/plugin.yaml'), 'utf8'), 'plugin.yaml');
  const announced = body.spec.parameters.static.map(({ name, collectionType = 'string' }) => [name, collectionType]);
  expect(Object.fromEntries(announced)).toEqual(PLUGIN_PARAMETERS);
});
