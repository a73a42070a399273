import { expect, test } from 'vitest';
import { baseRenderOf } from '../../src/values/output';

test.each([
  'metadata:\n  name: shop',
  'metadata: { name: shop, namespace: team }',
  'metadata: { namespace: team, name: "shop" }',
  'metadata: { labels: { a: b, name: other }, name: shop }',
  'metadata: {"labels":{"name":"other"},"name":"shop"}',
])('an object is named in %j', (metadata) => {
  const output = `---\n# Source: shop/templates/a.yaml\nkind: Secret\n${metadata}\n`;
  expect([...baseRenderOf(output).objects()]).toEqual(['Secret shop']);
});
