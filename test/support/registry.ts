import { knowledgeOf } from '../../src/deprecations/catalog';
import { inventoryOfFiles } from '../../src/deprecations/files';
import { scanInventory } from '../../src/rules/registry';
import { formatYaml } from '../../src/yaml/format';

/** A registry file of entries that the Hermes operator might one day have. */
export function hermesEntries(...entries) {
  const deprecations = entries.map((entry) => ({ deprecatedIn: '1.4.0', removedIn: '1.6.0', ...entry }));
  return { registryVersion: 1, project: 'hermes', deprecations };
}

export function textOf(content) {
  return typeof content === 'string' ? content : [content].flat().map(formatYaml).join('---\n');
}

export function catalogWith({ registry = [], targets = {}, today = '2026-12-25' } = {}) {
  const registryFiles = [registry].flat().map((content) => ({ file: 'registry.yaml', text: textOf(content) }));
  return knowledgeOf({ registryFiles, versions: new Map(Object.entries(targets)), today });
}

/** Files as text, an object or a list of objects, by name. */
export function filesOf(files) {
  return Object.entries(files).map(([file, content]) => ({ file, text: textOf(content) }));
}

export function scan(files, settings) {
  const { findings, notChecked } = scanInventory(inventoryOfFiles(filesOf(files)), catalogWith(settings), 'repo');
  if (notChecked.length > 0) throw new Error(JSON.stringify(notChecked));
  return findings;
}

/** `deprecated-api a.yaml:1` for each finding. */
export function placesOf(findings) {
  return findings.map(({ rule, location }) => `${rule} ${location?.file}:${location?.line}`);
}

export function object(apiVersion, kind, rest = {}, metadata = {}) {
  return { apiVersion, kind, metadata: { name: 'shop', ...metadata }, ...rest };
}

export function deployment(pod, templateMetadata = {}) {
  const labels = { app: 'shop' };
  const spec = { containers: [{ name: 'shop', image: 'shop:1' }], ...pod };
  return object('apps/v1', 'Deployment', {
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels, ...templateMetadata }, spec } },
  });
}

export function helmRelease(chart, version, spec = {}) {
  return object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', { spec: { chart: { spec: { chart, version } }, ...spec } });
}

export const INSTANCE = object('hermes.agent/v1', 'HermesInstance', { spec: { runtime: { python: '3.12' } } });

/** A Halos policy repo: no metadata, several documents a file, and files that are no policy. */
export const HALOS_REPO = {
  'halos.yaml': '# the root\napiVersion: halos.dev/v1alpha1\nkind: Halos\norg: example\n',
  'gateway.yaml': 'kind: Gateway\napiVersion: "halos.dev/v1alpha1" # quoted\nname: main\n',
  'rings/all.yaml':
    "apiVersion: halos.dev/v1alpha1\r\nkind: Ring\r\nname: canary\r\n---\r\napiVersion: halos.dev/v1\r\nkind: Ring\r\nname: early\r\n---\r\napiVersion: 'halos.dev/v1alpha1'\r\nkind: Rollout\r\nname: ga\r\nnote: was halos.dev/v1alpha1\r\n",
  'toggles/done.yaml': 'apiVersion: halos.dev/v1\nkind: Toggle\nname: done\n',
  '.halos/upgrade.yaml': 'profile: next\nharnesses: [one, two]\n',
  'evals/score.json': '{"passed": 3}\n',
  'README.md': 'Written in\n\n```yaml\napiVersion: halos.dev/v1alpha1\nkind: Ring\n```\n',
};
