import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import {
  CHARTS,
  SOURCES,
  THIS_REPO,
  application,
  chartSource,
  fluxSource,
  gitRepo,
  helmRelease,
  kustomization,
  object,
  yaml,
} from '../gitops/support';
import { startHelmRepository } from '../support/chart-servers';
import { hermesCheck, reportOf, succeed } from '../support/programs';
import { shop } from './charts';

let charts, mirror;
beforeAll(async () => {
  charts = await startHelmRepository([1, 2, 3].map(shop));
  mirror = `--mirror=${CHARTS}=${charts.url}`;
});
afterAll(() => charts.stop());

const OLD = { greeting: 'hi' };
const NEW = { server: OLD };
const contentsOf = (cwd, files) =>
  Object.fromEntries(Object.keys(files).map((name) => [name, readFileSync(join(cwd, name), 'utf8')]));
const fromConfig = (name) => ({ valuesFrom: [{ kind: 'ConfigMap', name }] });
const leftOf = ({ targets }) =>
  targets.flatMap(({ name, fix }) => fix?.left.map(({ path }) => `${name} ${path}`) ?? []);

async function bump(filesAt) {
  const cwd = await gitRepo(filesAt('1.0.0'), filesAt('2.0.0'));
  await succeed('git', ['remote', 'add', 'origin', THIS_REPO], { cwd });
  return cwd;
}

const flux = (apps, settings = {}) => ({
  'cluster/root.yaml': yaml(
    fluxSource('GitRepository', 'flux-system', { url: THIS_REPO }),
    kustomization('apps', './apps', { postBuild: { substitute: { WHO: 'world' } } }),
  ),
  'apps/sources.yaml': SOURCES,
  'apps/releases.yaml': yaml(...apps),
  'apps/kustomization.yaml': yaml({ resources: ['sources.yaml', 'releases.yaml'], ...settings }),
});

test('--base completes a bump of HelmReleases, in each place that holds their values', async () => {
  const files = (version, values = OLD, variable = { greeting: 'hi ${WHO}' }) => ({
    ...flux(
      [
        helmRelease('inline', version, { values: variable }),
        helmRelease('mapped', version, fromConfig('mapped')),
        object('v1', 'ConfigMap', 'mapped', { data: { 'values.yaml': `colour: blue # stays\n${yaml(values)}` } }),
        helmRelease('generated', version, fromConfig('generated')),
        helmRelease('patched', version, { values: { colour: 'blue' } }),
      ],
      {
        configMapGenerator: [{ name: 'generated', namespace: 'team', files: ['values.yaml'] }],
        generatorOptions: { disableNameSuffixHash: true },
        patches: [{ patch: yaml(object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'patched', { spec: { values } })) }],
      },
    ),
    'apps/values.yaml': yaml(values),
  });
  const cwd = await bump(files);
  const wanted = files('2.0.0', NEW, { server: { greeting: 'hi ${WHO}' } });
  const report = await reportOf(['audit', '--base', 'HEAD', '--fix', mirror], { cwd });
  expect([leftOf(report), contentsOf(cwd, wanted), report.code]).toEqual([[], wanted, 0]);
});

test("--base --dry-run gives a patch for an Application's values, files and parameters", async () => {
  const files = (version, values = OLD, name = 'greeting') => ({
    'apps/text.yaml': yaml(application('text', chartSource(version, { values: yaml(values) }))),
    'apps/object.yaml': yaml(
      application('object', chartSource(version, { valuesObject: values, parameters: [{ name, value: 'ho' }] })),
    ),
    'apps/file.yaml': yaml(
      application('file', [
        chartSource(version, { valueFiles: ['$repo/values/shop.yaml'] }),
        { repoURL: THIS_REPO, ref: 'repo' },
      ]),
    ),
    'values/shop.yaml': yaml(values),
  });
  const cwd = await bump(files);
  const { code, stdout, stderr } = await hermesCheck(['audit', '--base', 'HEAD', '--fix', '--dry-run', mirror], {
    cwd,
  });
  expect([code, contentsOf(cwd, files('2.0.0'))], stderr).toEqual([0, files('2.0.0')]);
  await succeed('git', ['apply'], { cwd, input: stdout });
  const wanted = files('2.0.0', NEW, 'server.greeting');
  expect(contentsOf(cwd, wanted)).toEqual(wanted);
});

test('a file that a release on the old chart shares stays as it is, and so does an encrypted one', async () => {
  const sealed = { stringData: { 'values.yaml': yaml(OLD), other: 'ENC[AES256_GCM,data:x]' }, sops: { mac: 'ENC[x]' } };
  const files = (version, values = OLD) => ({
    ...flux(
      [
        helmRelease('bumped', version, fromConfig('shared')),
        helmRelease('behind', '1.0.0', fromConfig('shared')),
        object('v1', 'ConfigMap', 'shared', { data: { 'values.yaml': yaml(OLD) } }),
        helmRelease('own', version, { values }),
        helmRelease('sealed', version, { valuesFrom: [{ kind: 'Secret', name: 'sealed' }] }),
      ],
      { resources: ['sources.yaml', 'releases.yaml', 'secret.yaml'] },
    ),
    'apps/secret.yaml': yaml(object('v1', 'Secret', 'sealed', sealed)),
  });
  const cwd = await bump(files);
  const report = await reportOf(['audit', '--base', 'HEAD', '--fix', mirror], { cwd });
  expect(contentsOf(cwd, files('2.0.0'))).toEqual(files('2.0.0', NEW));
  expect([report.code, leftOf(report)]).toEqual([1, ['team/bumped greeting', 'team/sealed greeting']]);
});

test('--to moves each pin to its highest version that passes after the fix', async () => {
  const files = (far, near, values) => ({
    'sources.yaml': SOURCES,
    'releases.yaml': yaml(
      helmRelease('far', far, { values }),
      helmRelease('near', near, { values: { colour: 'blue', ...values } }),
      helmRelease('range', '1.x'),
    ),
  });
  const cwd = await gitRepo(files('1.0.0', '1.0.0', OLD));
  const report = await reportOf(['audit', '--to', 'latest', '--fix', mirror], { cwd });
  const wanted = files('3.0.0', '2.0.0', NEW);
  expect([contentsOf(cwd, wanted), report.code]).toEqual([wanted, 0]);
  expect(report.targets.map(({ to, plan }) => [to, plan.blockedBy?.rule])).toEqual([
    ['3.0.0', undefined],
    ['2.0.0', 'values-key-not-carried'],
    ['1.0.0', undefined],
  ]);
});

test("--to moves a helmfile's pins with their values, and a second run changes nothing", async () => {
  const files = (version, values) => ({
    'helmfile.yaml': yaml({
      repositories: [{ name: 'ours', url: CHARTS }],
      releases: [
        { name: 'filed', chart: 'ours/shop', version, values: ['values.yaml'] },
        { name: 'inline', chart: 'ours/shop', version, values: [{}, { ...values }] },
      ],
    }),
    'values.yaml': yaml(values),
  });
  const cwd = await gitRepo(files('1.0.0', OLD));
  const wanted = files('3.0.0', NEW);
  for (const moved of ['3.0.0', undefined]) {
    const report = await reportOf(['audit', '--helmfile', '--to', 'latest', '--fix', mirror], { cwd });
    expect([leftOf(report), contentsOf(cwd, wanted), report.code]).toEqual([[], wanted, 0]);
    expect(report.targets.map(({ fix }) => fix.pin?.version)).toEqual([moved, moved]);
  }
});
