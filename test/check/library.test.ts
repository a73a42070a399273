import { expect, test } from 'vitest';
import { buildReport, checkUpgrade, engineOf, knowledgeOf } from '../../src';
import { deployment } from '../support/objects';
import { resourcesOf } from '../support/upgrade';

test("the library's results hold no secret, printed or inspected", async () => {
  const side = (tier) => {
    const shop = deployment();
    shop.spec.selector.matchLabels = shop.spec.template.metadata.labels = { tier };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: tier } };
    return { kind: 'manifests' as const, resources: resourcesOf([shop, secret]) };
  };
  const results = await checkUpgrade({
    ...{ target: 'shop', releaseName: 'shop', namespace: 'team', old: side('hunter-1'), new: side('hunter-2') },
    engine: engineOf('helm4'),
    knowledge: knowledgeOf({ today: '2026-08-01' }),
  });
  expect(results.findings.map(({ rule }) => rule)).toContain('immutable-field-changed');
  expect(results).not.toHaveProperty('secrets');
  expect(JSON.stringify(results)).not.toContain('hunter');
  expect(buildReport('diff', results, { today: '2026-08-01' }).verdict).toBe('fail');
});
