import { expect, test } from 'vitest';
import { mistypedCommand } from '../../src/cli/arguments';
import { createProgram } from '../../src/cli/program';

test.each([
  ['upgarde', 'upgrade'],
  ['scna', 'scan'],
  ['dif', 'diff'],
  ['rolback', 'rollback'],
  ['diff', undefined],
  ['shop', undefined],
  ['grafana', undefined],
])('the command that %s is a slip away from is %s', (word, command) => {
  expect(mistypedCommand([word, '.'], createProgram())).toBe(command);
});
