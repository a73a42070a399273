import { expect, test } from 'vitest';
import { causeOf } from '../../../src/sources/helm/refusal';

test.each([
  [1, 'execution error at (shop/templates/a.yaml:1:3): raise the limit, or it runs out of memory', 'chart'],
  [1, 'template: shop/templates/a.yaml:1:3: executing "shop/templates/a.yaml" at <.Values.a.b>: nil pointer', 'chart'],
  [1, "values don't meet the specifications of the schema(s) in the following chart(s)", 'chart'],
  [1, 'failed to parse values.yaml: error converting YAML to JSON', 'input'],
  [137, 'template: shop/templates/a.yaml:1:3', 'setup'],
  [2, 'runtime: out of memory', 'setup'],
  [1, 'template: shop/templates/a.yaml:1:3: out of memory', 'setup'],
  [1, 'error reading templates/a.yaml: open shop/templates/a.yaml: too many open files', 'setup'],
  [1, 'something that Helm has never said', 'setup'],
])('exit code %i with "%s" is blamed on the %s', (code, complaint, cause) => {
  expect(causeOf(code, complaint)).toBe(cause);
});
