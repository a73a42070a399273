// A HelmRelease's values: `valuesFrom` and `values`, merged as helm-controller does.
import { locationOf, originAt } from '../../declarations/fields';
import { VALUES_PATH, type ValuesReference, readHelmRelease } from '../../declarations/flux/helm-release';
import { describeReference } from '../../declarations/flux/references';
import { readValuesText } from '../../declarations/values';
import { dataOf } from '../../kubernetes/keyed-data';
import type { Resource } from '../../model/resource';
import { ENCRYPTED, isEncrypted, isSealed } from '../../model/sops';
import { type SetFlag, type ValuesLayer, mergeValues } from '../../model/values';
import { partsOf } from '../../model/written';
import { resolveValues } from '../../sources/helm/user-values';
import { CheckError } from '../../util/errors';
import { type Json, type JsonObject, asObject, isObject, sameJson } from '../../util/json';
import { originBelow } from '../../util/location';
import { type FieldPath, differences, valueAt, withValueAt } from '../../util/path';
import { type UnresolvedInputs, joinUnresolved, placeholderFor, textsIn, unresolvedIn } from '../unresolved-inputs';
import { asInputs } from '../values-files';
import { type Lookup, whyAbsent } from './lookup';
import { withPlaceholders } from './sops';

type Assignment = { readonly flag: SetFlag; readonly expression: string };

/** A `valuesFrom` entry with what it refers to. */
interface Step {
  readonly layers?: readonly ValuesLayer[];
  /** With `targetPath`. */
  readonly set?: Assignment;
  /** Where the entry is written. */
  readonly path: FieldPath;
  readonly unresolved: Partial<UnresolvedInputs>;
}

export interface ReleaseValues {
  readonly unresolved: UnresolvedInputs;
  readonly absent: readonly ValuesReference[];
  /** Equal for equal values. */
  readonly inputs: Json;
  /** Weakest first. A `targetPath` takes a run of Helm. */
  readonly layers: () => Promise<ValuesLayer[]>;
}

export async function readReleaseValues(release: Resource, lookup: Lookup): Promise<ReleaseValues> {
  const { values, valuesFrom } = readHelmRelease(release);
  const found = await Promise.all(valuesFrom.map(async (entry) => ({ entry, object: await lookup(entry) })));
  const steps = found
    .filter(({ entry, object }) => object ?? !(entry.optional && lookup.isComplete))
    .map(({ entry, object }) => ({ ...stepOf(release, entry, object, lookup), path: entry.path }));
  const inline = withPlaceholders(values);
  const encrypted = inline === values || !isSealed(release) ? [] : [{ what: 'some of its values', ...ENCRYPTED }];
  return {
    unresolved: joinUnresolved([...steps.map((step) => step.unresolved), { unknown: encrypted }]),
    inputs: [inline, steps.map(({ layers = [], set = null }) => [layers.map(({ values }) => values), set])],
    absent: found.filter(({ entry, object }) => !object && !entry.optional).map(({ entry }) => entry),
    layers: () => layersOf(release, steps, inline),
  };
}

function stepOf(
  release: Resource,
  reference: ValuesReference,
  object: Resource | undefined,
  lookup: Lookup,
): Omit<Step, 'path'> {
  const { valuesKey: key, targetPath } = reference;
  const what = `values from ${describeReference(reference)}`;
  const text = object && dataOf(object).get(key);

  if (object && text === undefined) {
    if (reference.optional) return { unresolved: {} };
    throw new CheckError(`${describeReference(reference)} has no key ${key}`, locationOf(release, reference.path));
  }
  if (!object || text === undefined || isEncrypted(text)) {
    const unknown = [{ what, ...(object ? ENCRYPTED : whyAbsent(lookup)) }];
    if (!targetPath) return { unresolved: { unknown, hiddenKeys: reference.kind === 'Secret' ? [what] : [] } };
    return { set: assignmentOf(targetPath, placeholderFor(key), false), unresolved: { unknown } };
  }

  const isSecret = object.kind === 'Secret';
  if (targetPath) {
    return {
      set: assignmentOf(targetPath, text, reference.literal),
      unresolved: joinUnresolved([unresolvedIn(object), { secrets: isSecret ? [text] : [] }]),
    };
  }
  const field = [valueAt(object.body, ['stringData', key]) === undefined ? 'data' : 'stringData', key];
  const written = readValuesText(text, originAt(object, field), field);
  const layers = written.map(({ values, origin }) => ({ values: withPlaceholders(values), origin }));
  const secrets = isSecret ? layers.flatMap(({ values }) => textsIn(values)) : [];
  const unknown = text.includes('ENC[') ? [{ what, ...ENCRYPTED }] : [];
  return { layers, unresolved: joinUnresolved([unresolvedIn(object), { secrets, unknown }]) };
}

/**
 * Flux merges the inline values in before each `targetPath`, and again at the end. The merge shares the maps and lists
 * that only one side has, so a `targetPath` that lands in a shared one edits the inline values themselves, and stays.
 */
async function layersOf(release: Resource, steps: readonly Step[], written: JsonObject): Promise<ValuesLayer[]> {
  const layers: ValuesLayer[] = [];
  const assigned: ValuesLayer[] = [];
  const inline = structuredClone(written);
  let merged: JsonObject = {};
  for (const { layers: given = [], set, path: entry } of steps) {
    layers.push(...given);
    merged = given.map(({ values }) => structuredClone(values)).reduce(mergeValues, merged);
    if (!set) continue;
    merged = mergeValues(merged, inline);
    const after = (await resolveValues([...asInputs([{ values: structuredClone(merged) }]), { kind: 'flag', ...set }]))
      .merged;
    const origin = originBelow(originAt(release), entry);
    for (const path of [...differences(merged, after)]) {
      assignInPlace(merged, path, valueAt(after, path));
      const whole = upToList(path);
      const layer = { values: withValueAt({}, whole, structuredClone(valueAt(after, whole))), origin };
      layers.push(layer);
      assigned.push(layer);
    }
  }
  const final = mergeValues(merged, inline);
  return [
    ...layers,
    { values: inline, origin: release.origin && originBelow(release.origin, VALUES_PATH) },
    ...patchLayers(release, inline),
    ...assigned.map(({ values, origin }) => ({ values: shared(values, final), origin })),
  ];
}

function assignInPlace(root: JsonObject, path: FieldPath, value: Json | undefined): void {
  const parent = valueAt(root, path.slice(0, -1)) as Record<string | number, Json | undefined>;
  Object.defineProperty(parent, path.at(-1) ?? '', { value, enumerable: true, writable: true, configurable: true });
}

function upToList(path: FieldPath): FieldPath {
  const list = path.findIndex((step) => typeof step === 'number');
  return list < 0 ? path : path.slice(0, list);
}

/** Literal or quoted content is text; any other is read as `--set` reads it. */
function assignmentOf(path: string, content: string, isLiteral: boolean): Assignment {
  const text = isLiteral ? content.replace(/[\\,[\]{}]/g, '\\$&') : unquoted(content);
  return { flag: text === undefined ? 'set' : 'set-string', expression: `${path}=${text ?? content}` };
}

/** Each patch's share of the built values, again, so that a key is located at the patch that sets it. */
function patchLayers(release: Resource, built: JsonObject): ValuesLayer[] {
  return partsOf(release).flatMap(({ value, origin }) => {
    const values = shared(asObject(valueAt(value, VALUES_PATH)), built);
    return Object.keys(values).length > 0 ? [{ values, origin: originBelow(origin, VALUES_PATH) }] : [];
  });
}

function shared(patch: JsonObject, built: JsonObject): JsonObject {
  const entries = Object.entries(patch).flatMap(([key, value]): [string, Json][] => {
    const current = valueAt(built, [key]);
    if (isObject(value) && isObject(current)) return [[key, shared(value, current)]];
    return value !== undefined && sameJson(value, current) ? [[key, value]] : [];
  });
  return Object.fromEntries(entries);
}

function unquoted(content: string): string | undefined {
  return /^(["']).*\1$/s.test(content) ? content.replace(/^["']+|["']+$/g, '') : undefined;
}
