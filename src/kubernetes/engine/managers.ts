import type { Engine } from '../../model/engine';
import {
  type Json,
  type JsonObject,
  asArray,
  asObject,
  asString,
  isObject,
  objectsIn,
  sameJson,
} from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import type { Problem } from '../problem';
import { type Shape, shapeBelow } from '../schema/shape';
import { type FieldSet, isGranular, keyFieldOf, parseFieldSets } from './field-sets';
import type { Owners } from './server-side';

function managerOf({ name, helmRelease }: Engine): string {
  if (name === 'flux') return helmRelease ? 'helm-controller' : 'kustomize-controller';
  return name === 'argocd' ? 'argocd-controller' : 'helm';
}

/** The live object's `managedFields`: the engine's own entries, and everyone else's. */
function entriesOf(live: JsonObject, engine: Engine): { ours: JsonObject[]; others: JsonObject[] } {
  const entries = objectsIn(valueAt(live, 'metadata.managedFields'));
  // On the move to server-side apply, an engine takes over what it wrote client-side.
  const isOurs = ({ manager, operation }: JsonObject): boolean =>
    manager === managerOf(engine) && (operation === 'Apply' || !engine.wasServerSide);
  return { ours: entries.filter(isOurs), others: entries.filter((entry) => !isOurs(entry)) };
}

/** Undefined when the object does not say who owns its fields. */
export function ownersOf(live: JsonObject, engine: Engine): Owners | undefined {
  const { ours, others } = entriesOf(live, engine);
  if (ours.length + others.length === 0) return undefined;
  const setOf = (entries: JsonObject[]): FieldSet => parseFieldSets(entries.map((entry) => entry.fieldsV1));
  return { ours: setOf(ours), others: setOf(others) };
}

/** The fields that the manifest would change while another manager owns them. */
export function conflictsOf(live: JsonObject, manifest: JsonObject, shape: Shape, engine: Engine): Problem[] {
  const applied = withoutUnseen(manifest, live);
  return entriesOf(live, engine).others.flatMap(({ manager, subresource, fieldsV1 }) => {
    const through = subresource ? ` (through ${asString(subresource)})` : '';
    const says = `was last set by ${JSON.stringify(manager)}${through} to another value`;
    const changed = changedFields(parseFieldSets([fieldsV1]), live, applied, shape, []);
    return Array.from(changed, (path): Problem => ({ kind: 'conflict', path, says }));
  });
}

/** No conflict arises over the status, and none can be told over a field that the server stores but does not show. */
function withoutUnseen(manifest: JsonObject, live: JsonObject): JsonObject {
  const hidesPolicy = live.kind === 'Service' && valueAt(live, 'spec.type') === 'ExternalName';
  const spec = hidesPolicy ? { ...asObject(manifest.spec), internalTrafficPolicy: undefined } : manifest.spec;
  return { ...manifest, spec, status: undefined };
}

/** Follows the owner's own record rather than the schema, so that it serves for custom resources too. */
function* changedFields(
  owned: FieldSet,
  live: Json | undefined,
  applied: Json | undefined,
  shape: Shape | undefined,
  path: FieldPath,
): Generator<FieldPath> {
  if (applied === undefined) return;
  const isWhole = shape?.is === 'any' ? !isObject(applied) : !isGranular(shape);
  if (owned.size === 0 && isWhole && path.length > 0 && !sameJson(live, applied)) yield path;
  for (const [id, below] of owned) {
    const [liveStep, step] = [stepTo(id, live), stepTo(id, applied)];
    if (step === undefined) continue;
    // A manager keeps its claim on an entry that the server dropped.
    const liveItem = liveStep === undefined ? undefined : valueAt(live, [liveStep]);
    yield* changedFields(below, liveItem, valueAt(applied, [step]), shapeBelow(shape, step), [...path, step]);
  }
}

function stepTo(id: string, parent: Json | undefined): string | number | undefined {
  if (id.startsWith('f:')) return id.slice(2);
  if (!id.startsWith('k:')) return undefined;
  const key = Object.entries(JSON.parse(id.slice(2)) as JsonObject);
  const index = asArray(parent).findIndex((entry) => key.every(([field, value]) => keyFieldOf(entry, field) === value));
  return index < 0 ? undefined : index;
}
