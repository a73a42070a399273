// Generated values files meet generated edits. FIX_ROUNDS draws more of them, and FIX_SEED others.
import { expect, test } from 'vitest';
import { destinationOf, sourcesOf } from '../../src/model/values-edit';
import { isObject } from '../../src/util/json';
import { startsWithPath } from '../../src/util/path';
import { applyEdits } from '../../src/values/carry/edits';
import { parseYaml } from '../../src/yaml/parse';
import { randomOf } from '../kubernetes/differential/random';
import { rewritten } from './rewriting';
import { writtenValues } from './written';

const SEED = Number(process.env.FIX_SEED ?? 1);
const ROUNDS = Number(process.env.FIX_ROUNDS ?? 150);

function* keysIn(value, path = []) {
  for (const [step, item] of Array.isArray(value) ? value.entries() : isObject(value) ? Object.entries(value) : []) {
    if (typeof step === 'string') yield { path: [...path, step], value: item };
    yield* keysIn(item, [...path, step]);
  }
}

/** The ways in which charts reshape a key. Each gives edits, or nothing where it does not fit. */
const RESHAPINGS = [
  ({ path }, name) => [{ op: 'move', from: path, to: [...path.slice(0, -1), name] }],
  ({ path }, name) => [{ op: 'move', from: path, to: [name, 'inner', path.at(-1)] }],
  ({ path }, name, home) => home && [{ op: 'move', from: path, to: [...home, name] }],
  ({ path, value }) =>
    isObject(value) && [
      { op: 'move', from: path, to: [...path, 'main'] },
      { op: 'set', path: [...path, 'enabled'], value: true },
    ],
  ({ path }) => [{ op: 'comment-out', path, reason: 'refused' }],
  ({ path, value }) => typeof value === 'number' && [{ op: 'convert', from: [path], to: path, as: { kind: 'string' } }],
  ({ path, value }, name) =>
    typeof value === 'boolean' && [{ op: 'convert', from: [path], to: [name], as: { kind: 'negation' } }],
  ({ path, value }) => isObject(value) && [{ op: 'convert', from: [path], to: path, as: { kind: 'to-yaml' } }],
  ({ path, value }) =>
    typeof value === 'string' &&
    ['(.)', '.(.*)'].map((pattern, index) => ({
      op: 'convert',
      from: [path],
      to: [...path, `part${index}`],
      as: { kind: 'part', pattern },
    })),
  ({ path, value }) =>
    Array.isArray(value) &&
    value.every((item) => item?.name) &&
    value.flatMap(({ name }, index) => [
      { op: 'move', from: [...path, index], to: [...path, name] },
      { op: 'remove', path: [...path, index, 'name'] },
    ]),
  ({ path, value }) =>
    isObject(value) &&
    Object.keys(value).flatMap((key, index) => [
      { op: 'set', path: [...path, index, 'name'], value: key },
      { op: 'move', from: [...path, key], to: [...path, index, 'value'] },
    ]),
];

function editsFor(values, random) {
  const keys = [...keysIn(values)];
  const homes = keys.filter(({ path, value }) => isObject(value) && path.every((step) => typeof step === 'string'));
  const used = [];
  const isFree = (path) => !used.some((other) => startsWithPath(path, other) || startsWithPath(other, path));
  return Array.from({ length: 4 }).flatMap((_, index) => {
    const [key, home] = [random.pick(keys), random.pick(homes)?.path];
    // Emptying an item would shift the indexes of other edits.
    const list = key.path.findIndex((step) => typeof step === 'number');
    const claimed = list < 0 ? key.path : key.path.slice(0, list);
    if (!isFree(claimed)) return [];
    used.push(claimed);
    const target = home && isFree(home) ? home : undefined;
    if (target) used.push(target);
    return random.pick(RESHAPINGS)(key, `new${index}`, target) || [];
  });
}

/** The lines of each top-level key, from the key to its last value. */
function blocksOf(text) {
  const blocks = text.split(/^(?=["']?k\d+["']?:)/m).filter((block) => /^["']?k/.test(block));
  return blocks.map((block) => [/k\d+/.exec(block)[0], block.replace(/(?:^(?:#.*)?\r?\n)+$(?![^])/m, '')]);
}

test('an edited file means the wanted values, keeps each comment once, and leaves the other bytes alone', () => {
  for (let round = 0; round < ROUNDS; round++) {
    const random = randomOf(SEED * 100_000 + round);
    const text = writtenValues(random);
    const values = parseYaml(text, '');
    const edits = editsFor(values, random);
    const after = rewritten(text, ...edits);
    const context = `round ${round}\n${text}\n${JSON.stringify(edits)}\n${after}`;

    expect(after, context).toBeDefined();
    expect(parseYaml(after, '') ?? {}, context).toEqual(applyEdits(values, edits));
    if (edits.length === 0) expect(after, context).toBe(text);
    const commentsOf = (each) => (each.match(/# note \d+\./g) ?? []).sort();
    expect(commentsOf(after), context).toEqual(commentsOf(text));
    expect(text.includes('\r') ? /(?<!\r)\n/.test(after) : after.includes('\r'), context).toBe(false);

    const touched = edits.flatMap((edit) => [...sourcesOf(edit), destinationOf(edit) ?? []]).map(([top]) => top);
    const anchorsMoved = blocksOf(text).some(([key, block]) => touched.includes(key) && /[&*]a/.test(block));
    let offset = 0;
    for (const [key, block] of blocksOf(text)) {
      if (touched.includes(key) || (anchorsMoved && block.includes('*a'))) continue;
      offset = after.indexOf(block, offset);
      expect(offset, `${key} in ${context}`).toBeGreaterThanOrEqual(0);
    }
  }
}, 600_000);
