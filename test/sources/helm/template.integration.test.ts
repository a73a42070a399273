import { expect, test } from 'vitest';
import { builtInApis } from '../../../src/kubernetes/discovery';
import { helmTemplate } from '../../../src/sources/helm/template';
import { temporaryChart } from '../../support/files';

test('an install renders over an object that it does not own, which is for the rules to judge', async () => {
  const existing = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'mine', namespace: 'team' } };
  const view = {
    kubeVersion: '1.34.3',
    apis: builtInApis('1.34.3'),
    find: async ({ kind }) => (kind === 'ConfigMap' ? [existing] : []),
  };
  const settings = { releaseName: 'shop', namespace: 'team', isUpgrade: false, kubeVersion: '1.34.3', view };
  const { output } = await helmTemplate(temporaryChart({ 'templates/main.yaml': existing }), [], settings);
  expect(output).toContain('mine');
});
