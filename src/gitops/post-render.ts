// Runs Kustomize over objects that Helm has rendered.
import { type Resource, withBody } from '../model/resource';
import type { Written } from '../model/written';
import { buildStage } from '../sources/kustomize';
import { builtFrom } from '../sources/kustomize/origins';
import type { Stage } from '../sources/kustomize/stage';
import { groupBy } from '../util/collections';
import { formatJsonAsYaml } from '../yaml/format';

/** Builds a stage with rendered objects in its slots. Those keep their origins; `slot` tells where each came from. */
export async function buildWithRendered(
  stage: Stage,
  rendered: ReadonlyMap<string, readonly Resource[]>,
): Promise<{ resource: Resource; slot?: string }[]> {
  const files = new Map(stage.files);
  for (const [slot, resources] of rendered) {
    const text = resources.map(({ body }) => `---\n${formatJsonAsYaml(body)}\n`).join('');
    files.set(slot, { name: slot, content: Buffer.from(text) });
  }
  const byKind = new Map([...rendered].map(([slot, resources]) => [slot, groupBy(resources, ({ kind }) => kind)]));
  return (await buildStage({ ...stage, files })).map((resource) => {
    const slot = resource.origin?.file ?? '';
    const original = builtFrom(byKind.get(slot)?.get(resource.kind) ?? [], resource);
    if (!byKind.has(slot)) return { resource };
    return { resource: original ? { ...withBody(resource, resource.body), origin: original.origin } : resource, slot };
  });
}

/** Applies a kustomization that names no files, as a HelmRelease's post-renderer does. */
export async function kustomizeRendered(
  resources: readonly Resource[],
  { value, origin }: Written,
): Promise<Resource[]> {
  const stage: Stage = {
    kustomizations: new Map([['0', { value: { ...value, resources: ['rendered.yaml'] }, origin }]]),
    files: new Map(),
    charts: [],
  };
  const built = await buildWithRendered(stage, new Map([['0/rendered.yaml', resources]]));
  return built.map(({ resource }) => resource);
}
