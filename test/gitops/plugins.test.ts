import { expect, test } from 'vitest';
import { plainPluginOf, pluginsDefinedIn } from '../../src/gitops/argocd/plugins';
import { formatYaml } from '../../src/yaml/format';

const APP = { name: 'shop', namespace: 'team' };
const shell = (script) => ({ command: ['/bin/sh', '-c'], args: [script] });
const standalone = (spec) => formatYaml({ kind: 'ConfigManagementPlugin', metadata: { name: 'ours' }, spec });

function read(texts, plugin = {}) {
  return plainPluginOf({ value: { plugin: { name: 'ours', ...plugin } } }, APP, texts.flatMap(pluginsDefinedIn));
}

test.each([
  ['a ConfigMap', (spec) => formatYaml({ kind: 'ConfigMap', data: { 'plugin.yaml': standalone(spec) } })],
  ['argocd-cm', (spec) => formatYaml({ data: { configManagementPlugins: formatYaml([{ name: 'ours', ...spec }]) } })],
  ["the chart's values", (spec) => formatYaml({ 'argo-cd': { configs: { cmp: { plugins: { ours: spec } } } } })],
])('a plugin is found in %s', (_, written) => {
  const spec = { generate: shell('kustomize build . --enable-helm --load-restrictor=LoadRestrictionsNone') };
  expect(read([written(spec)])).toEqual({ tool: 'kustomize', enablesHelm: true, liftsLoadRestrictions: true });
});

test("helm template becomes a source's helm block, with the Application's variables", () => {
  const spec = {
    init: shell('helm repo add x https://charts.example.com && helm dependency build'),
    generate: shell(
      'set -e\nhelm template "$ARGOCD_APP_NAME" . -f ${ARGOCD_ENV_FILE} \\\n --kube-version $KUBE_VERSION',
    ),
  };
  expect(read([standalone(spec)], { env: [{ name: 'FILE', value: 'live.yaml' }] }).helm).toEqual({
    releaseName: 'shop',
    valueFiles: ['live.yaml'],
    skipCrds: true,
  });
});

test.each([
  [{ generate: shell('kustomize build | envsubst') }],
  [{ generate: shell('kustomize build overlays/live') }],
  [{ generate: shell('kustomize build --enable-alpha-plugins --enable-exec') }],
  [{ generate: shell('helm template . --set a=$SECRET') }],
  [{ init: shell('kustomize edit set image shop:2'), generate: shell('kustomize build') }],
  [{ generate: shell('sops -d -i secret.yaml; kustomize build') }],
])('%j does more, and is not plain', (spec) => {
  expect(read([standalone(spec)])).toBeUndefined();
});

test('two definitions of one name must agree', () => {
  const definitions = ['kustomize build', './render.sh'].map((script) => standalone({ generate: shell(script) }));
  expect(read(definitions)).toBeUndefined();
});
