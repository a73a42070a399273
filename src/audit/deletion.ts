import type { Deployable } from '../gitops/deployable';
import { renderObjects } from '../gitops/render';
import { type Results, joinResults } from '../model/report';
import type { Side } from '../model/request';
import { inNamespace, refOf } from '../model/resource';
import { type Deletion, deletionRules } from '../rules/gitops/removal';
import { runRules } from '../rules/run';
import { CheckError, expectedOnly } from '../util/errors';
import { type Comparing, type Comparison, compare } from './compare';

interface Removal {
  readonly name: string;
  readonly deletes: boolean;
  /** When it is installed again: why, and as what. */
  readonly changed?: readonly string[];
  readonly successor?: Deployable;
}

/** The old deployable's side. A comparison has one release name and namespace, so under others it is rendered beforehand. */
export async function deployedSide(old: Deployable, next: Deployable): Promise<Side> {
  const side = await old.content.side().catch(expectedOnly);
  if (side instanceof CheckError) throw side.reworded(`could not read what the base revision deploys: ${side.message}`);
  if (old.releaseName === next.releaseName && old.namespace === next.namespace) return side;
  const objects = await renderObjects(side, old);
  return {
    kind: 'manifests',
    resources: objects.map((object) => inNamespace(object, object.namespace ?? old.namespace)),
  };
}

/** The finding that a deployable is removed or installed again, at its declaration. */
export function reportDeletion(
  deployable: Deployable,
  target: string,
  how: Omit<Deletion, 'declaration' | 'location'>,
): Results {
  const declaration = deployable.declaration && refOf(deployable.declaration);
  return joinResults([runRules(deletionRules, { ...how, declaration, location: deployable.location() }, target)]);
}

/** That a deployable is removed, and what is lost with it. */
export async function checkDeletion(old: Deployable, removal: Removal, comparing: Comparing): Promise<Results> {
  const { name, deletes, changed, successor = old } = removal;
  const said = reportDeletion(successor, name, { deletes, changed });
  if (!deletes) return said;

  const uninstall: Comparison = {
    target: name,
    deployable: { ...old, content: { ...old.content, missing: [] } },
    replaces: old,
    operation: 'uninstall',
    old: await deployedSide(old, old),
    new: { kind: 'manifests', resources: [] },
    circumstances: { reinstalledFor: changed },
  };
  return joinResults([said, await compare(uninstall, comparing)]);
}
