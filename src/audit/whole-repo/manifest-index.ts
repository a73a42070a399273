import { isGitOpsObject } from '../../declarations/kinds';
import type { Deployable } from '../../gitops/deployable';
import { isAddOn } from '../../kubernetes/served-apis';
import { type Resource, isCrd } from '../../model/resource';
import { groupBy, unique, uniqueBy } from '../../util/collections';
import { lazy } from '../../util/memoize';
import { LocalObjects, isLocal } from './distant-objects';
import { chartMentions } from './mentions';

/** The plain manifests of one cluster, sorted once, so that the work on each of its releases does not grow with them. */
export interface ManifestIndex {
  readonly deployables: readonly Deployable[];
  readonly objects: readonly Resource[];
  /** Each object is in one of these three. */
  readonly gitOps: readonly Resource[];
  readonly general: readonly Resource[];
  readonly local: LocalObjects;
  readonly secrets: string[];
  /** The CRDs, and enough objects of each add-on's kind to show that some other deployable than a given one uses it. */
  readonly addOns: readonly { readonly identity: string; readonly object: Resource }[];
  /** The repo's charts that may render a CRD. */
  readonly withCrds: () => readonly Deployable[];
}

export function indexManifests(deployables: readonly Deployable[]): ManifestIndex {
  const objects = deployables.flatMap(({ content }) => content.objects ?? []);
  const reached = deployables.filter(({ unreached }) => !unreached);
  const applied = reached.flatMap(({ identity, content }) =>
    (content.objects ?? []).map((object) => ({ identity, object })),
  );
  const byKind = groupBy(
    applied.filter(({ object }) => isAddOn(object)),
    ({ object }) => `${object.apiVersion}/${object.kind}`,
  );
  return {
    deployables,
    objects,
    gitOps: objects.filter(isGitOpsObject),
    general: objects.filter((object) => !isGitOpsObject(object) && !isLocal(object)),
    local: new LocalObjects(objects.filter(isLocal)),
    secrets: unique(deployables.flatMap(({ content }) => content.unresolved?.secrets ?? [])),
    addOns: [
      ...applied.filter(({ object }) => isCrd(object)),
      ...[...byKind.values()].flatMap((uses) => uniqueBy(uses, ({ identity }) => identity).slice(0, 2)),
    ],
    withCrds: lazy(() =>
      reached.filter((each) => each.content.chart && chartMentions(each, 'CustomResourceDefinition')),
    ),
  };
}
