import { type Resource, groupKindOf, indexByKey, keyOf, sameText, withBody } from '../model/resource';
import { isSecret } from '../model/secrets';
import { type FieldPath, differences, valueAt, withValueAt } from '../util/path';
import { immutableChanges } from './server/immutability';

export interface Stabilized {
  old: Resource[];
  new: Resource[];
  /** By `keyOf`: the places in a Secret's data that are generated anew by each render. */
  regenerated: Map<string, FieldPath[]>;
  /** By `keyOf`: the other places that are. */
  random: Map<string, FieldPath[]>;
  /** By `keyOf`: the objects that have such places, as they were rendered. */
  asRendered: Map<string, Resource>;
}

/** Charts give these a random name so that they run again; the previous one is meant to go. */
const RUN_ONCE_KINDS = new Set(['Job', 'Pod']);

/** A date with its time of day, or Unix time. Renders that run together agree on it, and two upgrades never do. */
export const TIMESTAMP = /(?<!\d)(?:20\d\d(?:[-.t]?\d\d){3,5}|1\d{9})(?!\d)/;

/**
 * Takes what differs between two renders of the new chart out of the comparison. It stays in Secret data, and in
 * immutable fields, where the server refuses a random change like any other.
 */
export function stabilize(
  old: readonly Resource[],
  first: readonly Resource[],
  second: readonly Resource[],
): Stabilized {
  const before = indexByKey(old);
  const again = indexByKey(second);
  const regenerated = new Map<string, FieldPath[]>();
  const random = new Map<string, FieldPath[]>();

  const stable = first.map((resource) => {
    const [previous, twin] = [before.get(keyOf(resource)), again.get(keyOf(resource))];
    if (!twin || sameText(resource, twin)) return resource;
    const differing = [...differences(resource.body, twin.body)];
    const inData = differing.filter(([field]) => isSecret(resource) && (field === 'data' || field === 'stringData'));
    if (inData.length > 0) regenerated.set(keyOf(resource), inData);
    const elsewhere = differing.filter((path) => !inData.includes(path));
    if (elsewhere.length > 0) random.set(keyOf(resource), elsewhere);
    return previous ? withEarlierValues(resource, previous, elsewhere) : resource;
  });
  const asRendered = indexByKey(first.filter((resource) => random.has(keyOf(resource))));
  return { old: withoutEarlierRuns(old, first, again), new: stable, regenerated, random, asRendered };
}

function withEarlierValues(resource: Resource, previous: Resource, paths: readonly FieldPath[]): Resource {
  return paths.reduce((current, path) => {
    const earlier = valueAt(previous.body, path);
    if (earlier === undefined) return current;
    const body = withValueAt(current.body, path, earlier);
    // A field that is fixed in some versions only is left for the rules, which know the version.
    const isFixed = immutableChanges(groupKindOf(resource), { before: body, after: current.body, minor: 0 }).length > 0;
    return isFixed ? current : withBody(current, body);
  }, resource);
}

function withoutEarlierRuns(
  old: readonly Resource[],
  first: readonly Resource[],
  again: ReadonlyMap<string, Resource>,
): Resource[] {
  const templateOf = ({ kind, origin }: Resource): string => `${kind} ${origin?.file}`;
  const isNamedAnew = (resource: Resource): boolean =>
    RUN_ONCE_KINDS.has(resource.kind) && (!again.has(keyOf(resource)) || TIMESTAMP.test(resource.name));
  const renaming = new Set(first.filter(isNamedAnew).map(templateOf));
  const lasting = indexByKey(first.filter((resource) => !isNamedAnew(resource)));
  return old.filter((resource) => lasting.has(keyOf(resource)) || !renaming.has(templateOf(resource)));
}
