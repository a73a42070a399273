import { expect, test } from 'vitest';
import { floorOf, isInRange, isRange, newestIn } from '../../src/util/version-range';

test.each([
  ['>=1.0.0, <2.0.0', ['1.0.0', 'v1.9.3'], ['2.0.0', '1.5.0-rc.1']],
  ['>= 1.0, != 1.2.3', ['1.2.4'], ['1.2.3', '0.9.0']],
  ['^1, !=1.2.x', ['1.3.0'], ['1.2.9']],
  ['~1.2 || =>3', ['1.2.7', '3.1'], ['1.3.0']],
  ['>=1.0.0-0', ['1.5.0-rc.1'], ['0.9.0']],
  ['1.2.3', ['1.2.3+build'], ['1.2.4', 'latest']],
])('%s holds %j and not %j', (range, inside, outside) => {
  expect([...inside, ...outside].filter((version) => isInRange(version, range))).toEqual(inside);
});

test('a range has a newest version and a floor, and is told from a tag', () => {
  expect(newestIn(['1.2.0', '1.10.0', '1.11.0', 'main', '2.0.0'], '>=1.0.0, <2.0.0, !=1.11.0')).toBe('1.10.0');
  expect(floorOf('>=1.4.0, <2.0.0')).toBe('1.4.0');
  expect(['>=1, !=1.2.0', '1.x', 'v1.2.0', 'main'].map(isRange)).toEqual([true, true, false, false]);
});
