import { shapeBelow } from '../../../src/kubernetes/schema/shape';
import { isObject } from '../../../src/util/json';
import { withValueAt } from '../../../src/util/path';
import { isEditable, keyFor, valueFor } from './values';

const IDENTITY = new Set(['apiVersion', 'kind', 'metadata.name', 'metadata.namespace']);
const WRONG_TYPES = ['2', 2, true, 1.5, ['a'], { a: 'b' }];

/** Each takes a place in an object, and gives a path with its new value, or nothing if it does not suit the place. */
const EDITS = [
  ...Array(8).fill(addMember),
  ...Array(4).fill(({ path, shape, name }, random) => shape.is === 'scalar' && [path, valueFor(shape, name, random)]),
  ...Array(2).fill(({ path }) => typeof path.at(-1) === 'string' && path.join() !== 'metadata' && [path, undefined]),
  ({ path, value }, random) => Array.isArray(value) && [path, value.toSpliced(random.below(value.length), 1)],
  ({ path, value }) => Array.isArray(value) && value.length > 1 && [path, value.toReversed()],
  repeatEntry,
  (place, random) =>
    place.path.length > 1 && [place.path, random.pick([null, null, emptyLike(place.value), ...WRONG_TYPES])],
  ({ path, shape }, random) =>
    shape.is === 'struct' && random.chance(0.5) && [[...path, 'surplus'], random.pick([1, { a: 1 }])],
];

/** The object with one random change that its schema suggests. */
export function edited(object, shape, random) {
  const places = [...placesIn(object, shape, [], '')];
  for (;;) {
    const edit = random.pick(EDITS)(random.pick(places), random);
    if (edit && !IDENTITY.has(edit[0].join('.'))) return withValueAt(object, ...edit);
  }
}

function* placesIn(value, shape, path, name) {
  yield { value, shape, path, name };
  const members = Array.isArray(value) ? value.entries() : Object.entries(isObject(value) ? value : {});
  for (const [step, item] of members) {
    const below = shapeBelow(shape, step);
    if (!below || (shape.is === 'struct' && !isEditable(shape, step))) continue;
    yield* placesIn(item, below, [...path, step], shape.is === 'struct' ? step : shape.is === 'list' ? name : '');
  }
}

function addMember({ value, shape, path, name }, random) {
  if (shape.is === 'list') return Array.isArray(value) && [[...path, value.length], valueFor(shape.item, name, random)];
  if (shape.is === 'map') return [[...path, keyFor(name, random)], valueFor(shape.item, '', random)];
  if (shape.is !== 'struct') return undefined;
  const [field, { shape: below }] = random.pick([...shape.fields()]);
  const isTaken = below.is === 'struct' && value?.[field] !== undefined;
  return isEditable(shape, field) && !isTaken && [[...path, field], valueFor(below, field, random)];
}

/** A second entry with the key of another, as when a user's extra variable meets the chart's. */
function repeatEntry({ value, shape, path }, random) {
  if (!Array.isArray(value) || value.length === 0 || shape.is !== 'list') return undefined;
  const entry = random.pick(value);
  const variations = [
    {},
    ...(entry?.value ? [{ value: 'other' }] : []),
    ...(shape.keys?.includes('protocol') ? [{ name: 'twin' }, { name: 'twin', protocol: 'UDP' }] : []),
  ];
  return [path, [...value, isObject(entry) ? { ...entry, ...random.pick(variations) } : entry]];
}

function emptyLike(value) {
  return Array.isArray(value) ? [] : isObject(value) ? {} : '';
}
