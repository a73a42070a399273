// Writes the CRDs of Flux and Argo CD: node scripts/run.mjs scripts/generate-gitops-crds.ts CHECKOUT@TAG...
// Flux's come from its CLI. The argocd program holds none, so name a checkout of argoproj/argo-cd. A checkout of a Flux
// controller that is newer than the CLI replaces that controller's CRDs.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isCrd } from '../src/model/resource';
import { parseManifests } from '../src/yaml/manifests';
import { ROOT, succeed } from '../test/support/programs';
import { installConda, pathWithTools } from './tools.mjs';

const OUTPUT = join(ROOT, 'src/declarations/crds.generated.json');
const EXTRA_CONTROLLERS = 'image-reflector-controller,image-automation-controller,source-watcher';
const CRD_FOLDERS = ['manifests/crds', 'config/crd/bases'];

async function crdsAt(revision) {
  const [checkout, tag] = revision.split('@');
  const git = (...args) => succeed('git', ['-C', checkout, ...args]);
  const files = (await git('ls-tree', '-r', '--name-only', tag, ...CRD_FOLDERS)).trim().split('\n');
  const texts = await Promise.all(files.map((file) => git('show', `${tag}:${file}`)));
  return texts.flatMap((text, index) => parseManifests(text, basename(files[index])));
}

/** Each schema is written once, as an entry of `entries`, and stands as its number wherever it occurs. */
function entryFor(entries, schema) {
  const { properties, items, additionalProperties } = schema;
  const below = (inner) => (typeof inner === 'object' ? { $ref: entryFor(entries, inner) } : inner);
  const text = JSON.stringify({
    ...schema,
    description: undefined,
    properties: properties && Object.fromEntries(Object.entries(properties).map(([key, each]) => [key, below(each)])),
    items: below(items),
    additionalProperties: below(additionalProperties),
  });
  if (!entries.has(text)) entries.set(text, entries.size);
  return entries.get(text);
}

function shortened(entries, { apiVersion, kind, name, body: { spec } }) {
  const versions = spec.versions.map(({ name: version, served, storage, schema: { openAPIV3Schema: root } }) => {
    const schema = { ...root, properties: { ...root.properties, status: {} } };
    const openAPIV3Schema = { $ref: entryFor(entries, schema) };
    return { name: version, served, storage, subresources: { status: {} }, schema: { openAPIV3Schema } };
  });
  const { group, names, scope } = spec;
  return JSON.stringify({ apiVersion, kind, metadata: { name }, spec: { group, names, scope, versions } });
}

async function main() {
  installConda('flux');
  process.env.PATH = pathWithTools();
  const exported = await succeed('flux', ['install', '--export', `--components-extra=${EXTRA_CONTROLLERS}`]);
  const later = await Promise.all(process.argv.slice(2).map(crdsAt));
  const all = [...parseManifests(exported, 'flux'), ...later.flat()].filter(isCrd);
  if (!all.some(({ name }) => name === 'applications.argoproj.io')) throw new Error('name a checkout of Argo CD');
  const entries = new Map();
  const crds = [...new Map(all.map((crd) => [crd.name, crd])).values()].map((crd) => shortened(entries, crd));
  writeFileSync(OUTPUT, `{"schemas":[\n${[...entries.keys()].join(',\n')}\n],"crds":[\n${crds.join(',\n')}\n]}\n`);
}

void main();
