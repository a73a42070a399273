import { type FieldPath, differences, valueAt, withValueAt } from './path';
import { type Resource, indexByKey, keyOf, sameText, withBody } from './resource';
import { isSecret } from './secrets';

export interface Stabilized {
  old: Resource[];
  new: Resource[];
  /** By `keyOf`: the places in a Secret's data that are generated anew by each render. */
  regenerated: Map<string, FieldPath[]>;
}

/** Charts give these a random name so that they run again; the previous one is meant to go. */
const RUN_ONCE_KINDS = new Set(['Job', 'Pod']);

/** Takes what differs between two renders of the new chart out of the comparison, except in Secret data. */
export function stabilize(
  old: readonly Resource[],
  first: readonly Resource[],
  second: readonly Resource[],
): Stabilized {
  const before = indexByKey(old);
  const again = indexByKey(second);
  const regenerated = new Map<string, FieldPath[]>();

  const stable = first.map((resource) => {
    const [previous, twin] = [before.get(keyOf(resource)), again.get(keyOf(resource))];
    if (!twin || sameText(resource, twin)) return resource;
    const random = [...differences(resource.body, twin.body)];
    const inData = random.filter(([field]) => isSecret(resource) && (field === 'data' || field === 'stringData'));
    if (inData.length > 0) regenerated.set(keyOf(resource), inData);
    const known = random.filter((path) => !inData.includes(path) && valueAt(previous?.body, path) !== undefined);
    if (known.length === 0) return resource;
    return withBody(
      resource,
      known.reduce((body, path) => withValueAt(body, path, valueAt(previous?.body, path)), resource.body),
    );
  });

  const templateOf = ({ kind, origin }: Resource): string => `${kind} ${origin?.file}`;
  const randomlyNamed = new Set(
    first.filter((resource) => RUN_ONCE_KINDS.has(resource.kind) && !again.has(keyOf(resource))).map(templateOf),
  );
  const after = indexByKey(first);
  const remaining = old.filter((resource) => after.has(keyOf(resource)) || !randomlyNamed.has(templateOf(resource)));
  return { old: remaining, new: stable, regenerated };
}
