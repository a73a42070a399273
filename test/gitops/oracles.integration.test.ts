// The readers against the real programs, on one API server: `flux debug`, and Argo CD's ApplicationSet controller.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { resolveValues } from '../../src/sources/helm/user-values';
import { parseManifests } from '../../src/yaml/manifests';
import { parseYaml } from '../../src/yaml/parse';
import { prepareForArgo } from '../support/argo';
import { startCluster } from '../support/cluster';
import { eventually, freePorts, startServer, succeed } from '../support/programs';
import { deployablesIn, helmRelease, object, pathSource, yaml } from './support';

const CHART = { 'chart/Chart.yaml': 'apiVersion: v2\nname: local\nversion: 1.0.0\n' };

let cluster, controller;
const apply = (...items) =>
  cluster.kubectl(['apply', '--server-side', '-f-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

beforeAll(async () => {
  cluster = await startCluster();
  const flux = parseManifests(await succeed('flux', ['install', '--export']), 'flux');
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await apply(
    flux.find(({ name }) => name === 'helmreleases.helm.toolkit.fluxcd.io').body,
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team' } },
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'applicationsets.argoproj.io' },
      spec: {
        group: 'argoproj.io',
        scope: 'Namespaced',
        names: { kind: 'ApplicationSet', plural: 'applicationsets' },
        versions: [{ name: 'v1alpha1', served: true, storage: true, schema, subresources: { status: {} } }],
      },
    },
  );
  await prepareForArgo(cluster);
  const ports = await freePorts(4);
  const addresses = ['metrics-addr', 'probe-addr', 'webhook-addr', 'argocd-repo-server'].map(
    (flag, index) => `--${flag}=127.0.0.1:${ports[index]}`,
  );
  const env = { ...process.env, ...cluster.env, ARGOCD_BINARY_NAME: 'argocd-applicationset-controller' };
  controller = startServer('argocd', ['--namespace=argocd', ...addresses], { env });
});
afterAll(async () => {
  await controller?.stop();
  await cluster?.stop();
});

describe("a HelmRelease's values are those of `flux debug`", () => {
  const data = { word: 'set', quoted: `"'4'"`, maps: 'a: { other: 1 }', later: 'a: { name: later }\nb: later' };
  const at = (targetPath, valuesKey = 'word') => ({ kind: 'ConfigMap', name: 'from', valuesKey, targetPath });
  const file = (valuesKey) => ({ kind: 'ConfigMap', name: 'from', valuesKey });
  const values = { top: 'inline', a: { name: 'inline', deep: { name: 'inline' }, list: [1] }, list: [{ x: 1 }] };

  test.each([
    ['top-level and nested keys', [at('top'), at('a.name'), at('a.deep.name', 'quoted'), at('b')]],
    ['a map that an earlier entry made too', [file('maps'), at('a.name'), at('a.deep.name')]],
    ['two paths into one map', [at('a.name'), at('a.deep.name'), at('a.name', 'quoted')]],
    ['lists', [at('a.list[1]'), at('list[0].y'), at('list[1].y')]],
    ['a later entry', [at('a.name'), at('b'), file('later')]],
  ])('with a targetPath to %s', async (_, valuesFrom) => {
    const chart = { spec: { chart: './chart', sourceRef: { kind: 'GitRepository', name: 'flux-system' } } };
    const objects = [
      object('v1', 'ConfigMap', 'from', { data }),
      helmRelease('shop', '1.0.0', { interval: '1m', chart, values, valuesFrom }),
    ];
    await apply(...objects);
    const shown = await succeed('flux', ['debug', 'helmrelease', 'shop', '-n', 'team', '--show-values'], {
      env: cluster.env,
    });
    const side = await (
      await deployablesIn({ ...CHART, 'apps/all.yaml': yaml(...objects) })
    )['team/shop'].content.side();
    expect((await resolveValues(side.values)).merged).toEqual(parseYaml(shown, 'flux'));
  });
});

describe('an ApplicationSet is generated or refused as by its controller', () => {
  const list = (...elements) => ({ list: { elements } });
  const GO = { goTemplate: true };
  const STRICT = { ...GO, goTemplateOptions: ['missingkey=error'] };
  const merge = (mergeKeys, ...generators) => ({ merge: { mergeKeys, generators } });
  const LONG = list({ a: 'Feature/Some_long.branch--name-that-goes-on' });
  let count = 0;

  test.each([
    [
      'a missing key',
      STRICT,
      list({ a: 'x', b: { c: 'y' } }, { a: 'z', b: {} }),
      '{{ .a }}-{{ .b.c | default "d" }}',
      true,
    ],
    [
      'a missing key that is never read',
      STRICT,
      list({ a: 'x' }),
      '{{ if and (hasKey . "b") .b }}{{ .b }}{{ else if .a }}{{ dig "c" ".d" . | trim | nospace | replace "." "" }}{{ end }}',
      false,
    ],
    [
      'keys within range and with',
      STRICT,
      list({ a: [{ b: 'x' }], c: { d: 'y' } }),
      '{{ range $i, $e := .a }}{{ $e.b }}{{ $.c.d }}{{ end }}{{- with .c -}} {{ .d }} {{- end }}',
      false,
    ],
    ['a number in a list', {}, list({ a: 'x', size: 2 }), '{{ a }}', true],
    ['values in a list', {}, list({ a: 'x', values: { b: 'y' } }), '{{ a }}-{{ values.b }}', false],
    [
      'halves of a matrix that disagree',
      {},
      { matrix: { generators: [list({ a: 'x' }), list({ a: 'y' })] } },
      '{{ a }}',
      true,
    ],
    [
      'the same with goTemplate',
      GO,
      { matrix: { generators: [list({ a: 'x' }), list({ a: 'y' })] } },
      '{{ .a }}',
      false,
    ],
    [
      'a repeated merge key',
      {},
      merge(['a'], list({ a: 'x' }), list({ a: 'x', b: '1' }, { a: 'x', b: '2' })),
      '{{ a }}',
      true,
    ],
    [
      'a nested merge key',
      GO,
      merge(['v.env'], list({ v: { env: 'x' } }, { v: { env: 'y' } }), list({ v: { env: 'x' } })),
      '{{ .v.env }}',
      true,
    ],
    ['two of one name', {}, list({ a: 'x', b: '1' }, { a: 'x', b: '2' }), '{{ a }}', true],
    [
      'slugify',
      GO,
      LONG,
      '{{ slugify .a }}.{{ .a | slugify 23 }}.{{ slugify 20 false .a }}.{{ slugify 4 .a }}.{{ slugify 17 .a }}',
      false,
    ],
  ])('with %s', async (_, settings, generator, name, isRefused) => {
    const setName = `set${++count}`;
    const destination = { server: 'https://kubernetes.default.svc', namespace: 'team' };
    const template = {
      metadata: { name: `${setName}-${name}` },
      spec: { project: 'default', destination, source: pathSource('chart') },
    };
    const set = object('argoproj.io/v1alpha1', 'ApplicationSet', setName, {
      metadata: { namespace: 'argocd' },
      spec: { ...settings, generators: [generator], template },
    });
    await apply(set);
    const get = async (path) =>
      (await cluster.request('GET', `/apis/argoproj.io/v1alpha1/namespaces/argocd/${path}`)).body;
    const condition = await eventually('the ApplicationSet controller', async () => {
      controller.assertRunning();
      return (await get(`applicationsets/${setName}`)).status?.conditions?.find(({ type }) => type === 'ErrorOccurred');
    });
    const { refusals, objects, missing } = (await deployablesIn({ ...CHART, 'set.yaml': yaml(set) }))[
      `applicationset/${setName}`
    ].content;
    expect([
      condition.status === 'True',
      refusals.some(({ rule }) => rule === 'application-set-refused'),
      missing,
    ]).toEqual([isRefused, isRefused, []]);
    if (isRefused) return;
    const made = (await get('applications')).items
      .map(({ metadata }) => metadata.name)
      .filter((each) => each.startsWith(`${setName}-`));
    expect(objects.map((application) => application.name)).toEqual(made);
  });
});
