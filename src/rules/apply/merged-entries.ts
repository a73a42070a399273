import { appliesServerSide } from '../../kubernetes/engine/apply';
import { keyFieldsOf, membersOf } from '../../kubernetes/engine/field-sets';
import type { ListShape, Shape } from '../../kubernetes/schema/shape';
import { kubectl } from '../../model/words';
import { groupBy } from '../../util/collections';
import { type Json, asArray, asObject, sameJson } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import type { Rule } from '../rule';
import { predictionsOf } from './predictions';
import { describeField, placeToEdit, traced } from './wording';

/** The same place in the live object, in what the manifest asks for, and in what the patch makes of the two. */
interface Versions {
  readonly before: Json | undefined;
  readonly wanted: Json | undefined;
  readonly after: Json | undefined;
}

interface Casualty {
  readonly path: FieldPath;
  readonly related: readonly FieldPath[];
  readonly says: string;
}

export const listEntriesMerged: Rule = {
  id: 'list-entries-merged',
  surface: 'manifest',
  effect: 'regression',
  title: 'The client-side patch loses a list entry',
  explanation:
    'Helm 3 and Argo CD merge variables by name and ports by number alone. Where two entries share that key, in the old manifest or the new, the patch merges them into one or deletes both, and the upgrade still succeeds. A lost container port is a warning.',
  example: 'A UDP port is added with the number of a TCP port, and never reaches the Service.',
  remedy: 'Avoid the duplicate, apply server-side, or correct the live object after the upgrade.',
  *check(upgrade) {
    for (const { resource, engine, endpoint, before, fresh, after, refusals, recreated } of predictionsOf(upgrade)) {
      if (!before || recreated || refusals.length > 0 || appliesServerSide(engine) || engine.replace) continue;
      for (const { says, ...place } of casualties({ before, wanted: fresh, after }, endpoint.shape, [])) {
        const detection = traced(upgrade, {
          ...place,
          resource,
          message: `${describeField(fresh, place.path.slice(0, -1))} ${says}.`,
          fix: (key) =>
            `Avoid the duplicate in ${placeToEdit(upgrade, key)}, or put the entry right after the upgrade:\n${kubectl('edit', resource)}`,
        });
        // A container listens whether or not its port is listed; only what refers to the port by name is hit.
        const isContainerPort = resource.kind !== 'Service' && place.path.at(-2) === 'ports';
        yield isContainerPort ? { ...detection, effect: 'breaking' } : detection;
      }
    }
  },
};

function* casualties(versions: Versions, shape: Shape | undefined, path: FieldPath): Generator<Casualty> {
  if (shape?.is === 'list' && shape.mergeKey) yield* listCasualties(versions, shape, path);
  else if (shape?.is !== 'struct') return;

  const [before, after] = [versions.before, versions.after].map(
    (value) => new Map(membersOf(value, shape).map((member) => [member.id, member.value])),
  );
  for (const { id, step, value, shape: below } of membersOf(versions.wanted, shape)) {
    yield* casualties({ before: before?.get(id), wanted: value, after: after?.get(id) }, below, [...path, step]);
  }
}

function* listCasualties({ before, wanted, after }: Versions, shape: ListShape, path: FieldPath): Generator<Casualty> {
  const mergeKey = shape.mergeKey ?? '';
  const byMergeKey = (list: Json | undefined): Map<Json | undefined, unknown[]> =>
    groupBy(asArray(list), (entry) => valueAt(entry, [mergeKey]));
  const [liveTwins, wantedTwins] = [byMergeKey(before), byMergeKey(wanted)];
  // Of several variables with one name, the container sees the last.
  const results = new Map(membersOf(after, shape).map((member) => [member.id, member.value]));

  for (const [id, members] of groupBy(membersOf(wanted, shape), (member) => member.id)) {
    const { step, value } = members.at(-1) ?? members[0];
    const key = valueAt(value, [mergeKey]);
    if ([liveTwins, wantedTwins].every((twins) => (twins.get(key)?.length ?? 0) < 2)) continue;
    const result = results.get(id);
    const fields = Object.entries(asObject(value));
    if (fields.every(([field, item]) => sameJson(item, valueAt(result, [field])))) continue;

    const entry = Object.values(keyFieldsOf(value, shape)).map(String).join('/');
    const outcome = result === undefined ? 'will be missing' : "will have the other entry's value";
    const says = `has or had two entries with ${mergeKey} ${JSON.stringify(key)}, which the patch takes for one, so ${entry} ${outcome}`;
    yield { path: [...path, step], related: members.map((member) => [...path, member.step]).reverse(), says };
  }
}
