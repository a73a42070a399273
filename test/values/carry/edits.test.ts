import { describe, expect, it } from 'vitest';
import { applyEdits } from '../../../src/values/carry/edits';
import { examplesIn } from '../../../src/values/carry/examples';
import { fittings } from '../../../src/values/carry/fit';
import { withStep } from '../../../src/values/carry/plan';
import { rewritesOf } from '../../../src/values/carry/rewrites';
import { keysReadBy } from '../../../src/values/carry/template-keys';

const move = (from, to) => ({ op: 'move', from: from.split('.'), to: to.split('.') });

describe('edits', () => {
  it('take effect together', () => {
    expect(applyEdits({ a: 1, b: 2 }, [move('a', 'b'), move('b', 'a')])).toEqual({ a: 2, b: 1 });
  });

  it('keep the place of an item that is rewritten', () => {
    const edits = [{ op: 'move', from: ['l', 0, 'a'], to: ['l', 0, 'b'] }];
    expect(applyEdits({ l: [{ a: 1 }, { c: 2 }] }, edits)).toEqual({ l: [{ b: 1 }, { c: 2 }] });
  });

  it("never overwrite a value of the user's", () => {
    expect(withStep({ a: 1, b: 2 }, [], [move('a', 'b')])).toBeUndefined();
    expect(withStep({ a: 1, b: 2 }, [], [move('a', 'b.c')])).toBeUndefined();
  });

  it('move a subtree as one, unless a key of it stays', () => {
    const plan = [[move('a.x', 'b.x'), move('a.y', 'b.y')]];
    expect(rewritesOf({ a: { x: 1, y: 2 } }, plan)[0].edits).toEqual([move('a', 'b')]);
    expect(rewritesOf({ a: { x: 1, y: 2, z: 3 } }, plan)[0].edits).toEqual(plan[0]);
  });
});

it.each([
  [['a'], [{ host: 'h', port: 80 }], [{ host: 'a', port: 80 }]],
  [[{ name: 'a', value: 1 }], {}, { a: 1 }],
  [{ a: 1 }, [{ name: null, value: null }], [{ name: 'a', value: 1 }]],
  [{ type: 'x' }, { main: { type: 't' } }, { main: { type: 'x' } }],
  [{ a: 1 }, 'text', 'a: 1\n'],
])('fits %j into %j', (value, shape, expected) => {
  const [likeliest] = fittings(['hosts'], value, ['hosts'], shape);
  expect(applyEdits({ hosts: value }, likeliest).hosts).toEqual(expected);
});

it('reads the examples in comments', () => {
  const text = 'tls: []\n#  - secretName: a\nserver:\n  port: 1\n  # What it is: a sentence.\n  # host: b\n';
  expect(examplesIn(text)).toEqual([
    { path: ['tls'], value: [{ secretName: 'a' }] },
    { path: ['server'], value: { host: 'b' } },
  ]);
});

it('follows with, range and variables to the keys that a template reads', () => {
  const template =
    '{{ with .Values.a }}{{ range $k, $v := .b }}{{ $v.c }}{{ end }}{{ range .d }}{{ .e }}{{ end }}{{ end }}';
  expect(keysReadBy(template, () => undefined)).toEqual(
    expect.arrayContaining([
      ['a', 'b', '*', 'c'],
      ['a', 'd', 0, 'e'],
    ]),
  );
});
