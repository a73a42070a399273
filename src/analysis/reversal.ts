import { type ResourcePair, changesOf } from '../model/changes';
import { type Resource, sameText, withBody } from '../model/resource';
import type { Upgrade } from '../model/upgrade';
import { sameJson } from '../util/json';
import { valueAt, withValueAt } from '../util/path';
import { removalsOf } from './removals';

/**
 * The rollback that would undo an upgrade once it has succeeded. Nothing is rendered or read: the cluster is taken to
 * hold what the new manifests say.
 */
export function reversed(upgrade: Upgrade): Upgrade {
  const { old, new: next, engine, cluster } = upgrade;
  const { kept, removed } = changesOf(upgrade);
  // Metadata always goes back. With the same text on both sides, the rules pass such an object by at no cost.
  const restored = kept.map((pair) => {
    if (!differsInContent(pair.old, pair.new)) return pair.new;
    return engine.wasServerSide ? withBoundVolume(pair) : pair.old;
  });
  const spared = removalsOf(upgrade).flatMap(({ resource, spared }) => (spared ? [resource] : []));
  const classes = [...(cluster.live?.objects.values() ?? [])].filter(({ kind }) => kind === 'StorageClass');
  return {
    ...upgrade,
    operation: 'rollback',
    old: next,
    new: { ...old, resources: [...restored, ...removed] },
    // Helm goes back the way in which the earlier revision was applied.
    engine: { ...engine, serverSide: engine.wasServerSide, wasServerSide: engine.serverSide },
    cluster: { ...cluster, live: undefined },
    objects: [...spared, ...classes, ...upgrade.objects.filter(({ kind }) => kind === 'StorageClass')],
    evidence: {},
  };
}

function differsInContent(old: Resource, next: Resource): boolean {
  if (sameText(old, next)) return false;
  return !sameJson({ ...old.body, metadata: null }, { ...next.body, metadata: null });
}

/** The controller that bound a claim owns its `volumeName` too, so server-side apply leaves it when the manifest drops it. */
function withBoundVolume({ old, new: next }: ResourcePair): Resource {
  const path = ['spec', 'volumeName'];
  const wasBound = old.kind === 'PersistentVolumeClaim' && valueAt(old.body, path) === undefined;
  return wasBound ? withBody(old, withValueAt(old.body, path, valueAt(next.body, path))) : old;
}
