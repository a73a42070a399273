import { podTemplateOf } from '../../kubernetes/pods';
import { type Resource, isCrd } from '../../model/resource';
import { type FieldPath, scalarsOf, valueAt } from '../../util/path';
import type { Inventory } from '../inventory';
import { fitsWildcard } from '../patterns';
import { coversMetadata, coversPodsOf } from './fields';
import { type Listed, type Spot, type Use, mayHold, useInResource } from './use';
import { asWritten } from './written';

const LABEL_MAPS = new Set<unknown>(['labels', 'podLabels', 'matchLabels', 'nodeSelector', 'selector']);
const REQUIREMENT_LISTS = new Set<unknown>(['matchExpressions', 'matchLabelExpressions', 'requirements']);

interface Label {
  readonly key: string;
  readonly path: FieldPath;
  readonly part: Spot['part'];
}

/** Wherever an object sets a label or selects by one. Custom resources copy these shapes, so any depth counts. */
function* labelsIn(resource: Resource): Generator<Label> {
  for (const [path, value] of scalarsOf(asWritten(resource).body)) {
    if (path[0] === 'status' || path[1] === 'managedFields') continue;
    const [last] = path.slice(-1);
    if (LABEL_MAPS.has(path.at(-2)) && typeof last === 'string') yield { key: last, path, part: 'key' };
    const namesLabel = last === 'topologyKey' || (last === 'key' && REQUIREMENT_LISTS.has(path.at(-3)));
    if (namesLabel && typeof value === 'string') yield { key: value, path, part: 'value' };
  }
}

export function* labelUses({ resources }: Inventory, listed: readonly Listed[]): Generator<Use> {
  for (const resource of resources.filter((candidate) => !isCrd(candidate))) {
    const wanted = listed.filter(
      (item) => mayHold(resource, item.entry.name.split('*')[0] ?? '') && covers(item, resource),
    );
    if (wanted.length === 0) continue;
    for (const { key, path, part } of labelsIn(resource)) {
      // Controllers copy a node's labels onto the live objects that they make, which is nothing to act on.
      if (resource.live && path[0] === 'metadata') continue;
      for (const item of wanted.filter(({ entry }) => fitsWildcard(key, entry.name))) {
        yield { ...useInResource(item, resource, path, part), obstacle: obstacleTo(resource, key, path) };
      }
    }
  }
}

function covers(item: Listed, resource: Resource): boolean {
  return coversMetadata(item, resource) || coversPodsOf(item, resource);
}

function obstacleTo(resource: Resource, key: string, path: FieldPath): string | undefined {
  if (resource.kind === 'PersistentVolume' && path[1] === 'nodeAffinity')
    return "a volume's node affinity cannot change";
  if (resource.kind === 'StorageClass' || resource.kind === 'Pod' || resource.kind === 'Job') {
    if (path[0] !== 'metadata') return `that part of a ${resource.kind} cannot change once it exists`;
  }
  const selector = podTemplateOf(resource) && valueAt(resource.body, 'spec.selector');
  const selectsByIt = scalarsOf(selector).some(([at, value]) => at.at(-1) === key || value === key);
  return selectsByIt ? "the workload's selector has it, and a selector cannot change" : undefined;
}
