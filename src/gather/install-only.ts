import { referencesOf } from '../analysis/references';
import { shippedObject } from '../analysis/sequence';
import { rolloutsOf } from '../analysis/sequence/rollouts';
import { chartTree } from '../model/chart';
import { type Resource, indexByKey, keyOf } from '../model/resource';
import { type Upgrade, objectsOf } from '../model/upgrade';
import type { Renderer } from '../sources/helm/renderer';
import { parseRendered } from '../yaml/rendered';

/**
 * The objects that the new chart renders on an install alone. It takes one more render, so that is made only where
 * no cluster can tell what exists, and a pod comes to need something that the upgrade does not bring.
 */
export async function installOnlyObjects(
  upgrade: Upgrade,
  renderer: Renderer | undefined,
  resolve: (resource: Resource) => Resource,
): Promise<Resource[] | undefined> {
  const mayHaveSome = upgrade.operation === 'upgrade' && upgrade.engine.helmRelease && !upgrade.cluster.live;
  if (!mayHaveSome || !renderer || !needsSomethingNew(upgrade) || !asksForOperation(renderer)) return undefined;
  const { output } = await renderer.render({ flags: ['--is-upgrade=false'] });
  const rendered = indexByKey(objectsOf(upgrade.new));
  // A chart that refuses to be installed with these values creates nothing on an install.
  return parseRendered(output ?? '')
    .map(resolve)
    .filter((object) => !rendered.has(keyOf(object)));
}

function needsSomethingNew(upgrade: Upgrade): boolean {
  return rolloutsOf(upgrade).some(({ workload, old, pods }) => {
    if (pods === 'kept') return false;
    const unshipped = referencesOf(workload).filter(
      ({ target, optional }) => !optional && !shippedObject(upgrade, target),
    );
    return unshipped.some(
      ({ target }) => !old || !referencesOf(old).some((known) => known.target.name === target.name),
    );
  });
}

function asksForOperation({ chart }: Renderer): boolean {
  return [...chartTree(chart)].some(({ files }) =>
    [...files].some(
      ([path, bytes]) =>
        path.startsWith('templates/') && /Release\.Is(?:Install|Upgrade)/.test(Buffer.from(bytes).toString()),
    ),
  );
}
