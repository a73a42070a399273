// What makes Argo CD fail a source that its tool would render.
import { type ArgoSource, locationInSource, toolsNamedBy } from '../../declarations/argocd/source';
import type { Refusal } from '../../model/refusal';
import { type Resource, refOf } from '../../model/resource';
import { listOf } from '../../model/words';
import { isFolder, isInside } from '../../sources/files';
import type { Stage } from '../../sources/kustomize/stage';
import { nameIn } from '../../sources/tree';
import { formatPath } from '../../util/path';

export function clashingTools(application: Resource, source: ArgoSource): Refusal[] {
  const [first, ...others] = toolsNamedBy(source);
  if (!first || !others[0]) return [];
  const [second] = others;
  return [
    {
      rule: 'build-refused',
      resource: refOf(application),
      path: formatPath([...(source.path ?? []), second]),
      message: `The source has settings for ${listOf([first, ...others])}, and Argo CD renders it only if it has those of one tool.`,
      fix: 'Keep the block of the tool that renders it, and delete the rest.',
      location: () => locationInSource(source, second),
    },
  ];
}

/** Argo CD runs a plain `kustomize build`, which takes a folder from anywhere, but a file only from below the kustomization. */
export function filesOutsideFolder(application: Resource, source: ArgoSource, { references = [] }: Stage): Refusal[] {
  if (toolsNamedBy(source).includes('plugin')) return [];
  return references
    .filter(({ place, from }) => !isFolder(place.path) && !isInside(from, place.path))
    .map(({ place, location }) => ({
      rule: 'build-refused',
      resource: refOf(application),
      path: nameIn(place.tree, place.path),
      message: `${nameIn(place.tree, place.path)} lies outside the folder of the kustomization that names it, so Argo CD's Kustomize refuses to load it.`,
      fix: 'Give its folder a kustomization.yaml and name that folder, or set kustomize.buildOptions in argocd-cm to --load-restrictor LoadRestrictionsNone.',
      location,
      liftedBy: '--load-restrictor in argocd-cm',
    }));
}
