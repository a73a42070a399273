import { isGitOpsObject } from '../declarations/kinds';
import type { Deployable } from '../gitops/deployable';
import { renderObjects } from '../gitops/render';
import { type Results, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { type Resource, annotationOf, inNamespace, refOf, withBody } from '../model/resource';
import { type Deletion, deletionRules } from '../rules/gitops/removal';
import { runRules } from '../rules/run';
import { CheckError, expectedOnly } from '../util/errors';
import { withValueAt } from '../util/path';
import { type Comparing, compare } from './compare';

interface End {
  readonly name: string;
  readonly deletes: boolean;
  /** When it is installed again: why, and as what. */
  readonly changed?: readonly string[];
  readonly successor?: Deployable;
}

const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** The old deployable's side. A comparison has one release name and namespace, so under others it is rendered beforehand. */
export async function deployedSide(old: Deployable, next: Deployable): Promise<Side> {
  const side = await old.content.side().catch(expectedOnly);
  if (side instanceof CheckError)
    throw new CheckError(
      `the base revision gives nothing to compare with: ${side.message}. Give --base the last one that was deployed`,
    );
  if (old.releaseName === next.releaseName && old.namespace === next.namespace) return side;
  const objects = await renderObjects(side, old);
  return {
    kind: 'manifests',
    resources: objects.map((object) => inNamespace(object, object.namespace ?? old.namespace)),
  };
}

/** The finding, at a deployable's declaration, that it ends. */
export function reportDeletion(
  deployable: Deployable,
  target: string,
  how: Omit<Deletion, 'declaration' | 'location'>,
): Results {
  const declaration = deployable.declaration && refOf(deployable.declaration);
  return joinResults([runRules(deletionRules, { ...how, declaration, location: deployable.location() }, target)]);
}

/** What the end of a deployable deletes. */
export async function checkDeletion(old: Deployable, end: End, comparing: Comparing): Promise<Results> {
  const { name, deletes, changed, successor = old } = end;
  const said = reportDeletion(successor, name, { deletes, changed });
  if (!deletes) return said;

  const deployable = { ...old, engine: { ...old.engine, prune: true }, content: { ...old.content, missing: [] } };
  const lost = await compare({ target: name, deployable, ...(await sidesOfDeletion(old)) }, comparing);
  // What comes back is not withdrawn, but its data is gone all the same.
  const findings = lost.findings
    .filter(({ effect }) => effect === 'data-loss' || (!changed && effect === 'regression'))
    // The pipeline took this for a sync, and `Prune=false` would not save the object from a deletion.
    .map((finding) => ({ ...finding, fix: finding.fix?.replace('=Prune=false', '=Prune=false,Delete=false') }));
  return joinResults([said, { ...lost, findings }]);
}

async function sidesOfDeletion(deployable: Deployable): Promise<{ old: Side; new: Side }> {
  const side = await deployedSide(deployable, deployable);
  if (deployable.engine.helmRelease) return { old: side, new: { kind: 'manifests', resources: [] } };
  const objects = (await renderObjects(side, deployable)).filter((object) => !isGitOpsObject(object));
  if (deployable.engine.name !== 'argocd')
    return { old: { kind: 'manifests', resources: objects }, new: { kind: 'manifests', resources: [] } };

  // Deleting an Application is no sync: `Delete=false` and Helm's `keep` save an object, and `Prune=false` does not.
  const isKept = (object: Resource): boolean =>
    annotationOf(object, SYNC_OPTIONS)?.includes('Delete=false') === true ||
    annotationOf(object, 'helm.sh/resource-policy') === 'keep';
  const prunable = (object: Resource): Resource =>
    isKept(object) || !annotationOf(object, SYNC_OPTIONS)
      ? object
      : withBody(object, withValueAt(object.body, ['metadata', 'annotations', SYNC_OPTIONS], undefined));
  return {
    old: { kind: 'manifests', resources: objects.map(prunable) },
    new: { kind: 'manifests', resources: objects.filter(isKept) },
  };
}
