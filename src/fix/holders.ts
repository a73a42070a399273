// The places that a release's values come from, as they are written there.
import type { ValuesInput, ValuesLayer } from '../model/values';
import { resolveValues } from '../sources/helm/user-values';
import { uniqueBy } from '../util/collections';
import { type JsonObject, asArray, asObject, isObject, own, sameJson } from '../util/json';
import type { Location } from '../util/location';
import { scalarsOf, valueAt } from '../util/path';
import { valuesOfParameters } from './parameters';
import type { Part } from './places';
import type { OpenFile, UserFile } from './user-files';

/** `values` are as written, with their `${variables}` and without what patches add. */
export type Holder = { readonly values: JsonObject } & (
  | { readonly kind: 'values' | 'parameters'; readonly file: UserFile; readonly part: Part }
  | { readonly kind: 'flags' | 'stored' }
  | { readonly kind: 'locked'; readonly why: string }
);

export type WrittenHolder = Extract<Holder, { file: UserFile }>;

/** Weakest first. */
export async function holdersOf(inputs: readonly ValuesInput[], open: OpenFile): Promise<Holder[]> {
  const { layers } = await resolveValues(inputs.filter(({ kind }) => kind !== 'flag'));
  const flags = inputs.filter((input) => input.kind === 'flag');
  const given = flags.filter(({ location }) => !location);
  const isStored = ({ values, origin }: ValuesLayer): boolean =>
    !origin && inputs.some((input) => input.kind === 'inline' && input.values === values);
  const holders: Holder[] = [
    ...layers.map((layer): Holder =>
      isStored(layer) ? { kind: 'stored', values: layer.values } : holderOf(layer, open),
    ),
    ...(await Promise.all(flags.flatMap((flag) => (flag.location ? parameterOf(flag, flag.location, open) : [])))),
    ...(given.length > 0 ? [{ kind: 'flags', values: (await resolveValues(given)).merged } as const] : []),
  ];
  return uniqueBy(holders.toReversed(), (holder) => ('part' in holder ? holder.part : holder)).toReversed();
}

/** A layer knows only its file and its lines. Its place is the map whose keys stand on those lines. */
function holderOf({ values, origin }: ValuesLayer, open: OpenFile): Holder {
  if (!origin) return { kind: 'flags', values };
  const file = open(origin.file);
  if ('why' in file) return { kind: 'locked', values, why: file.why };
  const leaves = scalarsOf(values);
  const likeness = ({ value }: Part): number =>
    leaves.filter(([path, leaf]) => sameJson(valueAt(value, path), leaf)).length;
  const [part] = file.parts
    .filter(({ value, origin: { lineOf } }) => {
      const shared = Object.keys(values).filter((key) => isObject(value) && own(value, key) !== undefined);
      return shared.length > 0 && shared.every((key) => lineOf?.([key]) === origin.lineOf?.([key]));
    })
    .toSorted((a, b) => likeness(b) - likeness(a));
  return part ? { kind: 'values', values: asObject(part.value), file, part } : notWrittenOut(values, file);
}

async function parameterOf(
  flag: Extract<ValuesInput, { kind: 'flag' }>,
  at: Location,
  open: OpenFile,
): Promise<Holder> {
  const file = open(at.file);
  const holdsIt = ({ value, origin }: Part): boolean =>
    asArray(value).some((entry, index) => {
      const { name } = asObject(entry);
      return typeof name === 'string' && flag.expression.startsWith(`${name}=`) && origin.lineOf?.([index]) === at.line;
    });
  const part = 'why' in file ? undefined : file.parts.find(holdsIt);
  if (part && !('why' in file)) return { kind: 'parameters', values: valuesOfParameters(part.value), file, part };
  const { merged: values } = await resolveValues([flag]);
  return 'why' in file ? { kind: 'locked', values, why: file.why } : notWrittenOut(values, file);
}

function notWrittenOut(values: JsonObject, { name }: UserFile): Holder {
  return {
    kind: 'locked',
    values,
    why: `${name} sets it by a template, a patch's path, a targetPath or a helmfile's set`,
  };
}
