// The shipped CRDs and the rule on fields, held against a real API server that has the CRDs of the flux program.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isCrd } from '../../src/model/resource';
import { parseManifests } from '../../src/yaml/manifests';
import { fluxSource, kustomization, yaml } from '../gitops/support';
import { startCluster } from '../support/cluster';
import { temporaryFolder } from '../support/files';
import { succeed } from '../support/programs';
import { audited } from './support';

let cluster;

beforeAll(async () => {
  cluster = await startCluster();
  const crds = parseManifests(await succeed('flux', ['install', '--export']), 'flux').filter(isCrd);
  const folder = temporaryFolder({ 'crds.yaml': yaml(...crds.map(({ body }) => body)) });
  await cluster.kubectl(['create', 'namespace', 'team']);
  await cluster.kubectl(['create', '-f', `${folder}/crds.yaml`]);
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all', '--timeout=120s']);
});
afterAll(() => cluster?.stop());

const child = (spec) => kustomization('child', './child', spec);

test.each([
  ['valid fields', child({ wait: true, timeout: '5m', postBuild: { substitute: { A: '1' } } })],
  ['a number among the variables', child({ postBuild: { substitute: { A: 1 } } })],
  ['a duration in words', child({ timeout: '5 minutes' })],
  ['a required field that is missing', child({ prune: undefined })],
  ['a list with nothing in it', child({ dependsOn: null })],
  ['names where maps belong', child({ dependsOn: ['apps'] })],
  [
    'a field a level too high',
    fluxSource('GitRepository', 'other', { url: 'https://git.example.com/a', branch: 'main' }),
  ],
])('an object with %s fails where the server refuses it', async (_, body) => {
  const { status } = await cluster.request(
    'PATCH',
    `/apis/${body.apiVersion}/namespaces/team/${body.kind === 'Kustomization' ? 'kustomizations' : 'gitrepositories'}/${body.metadata.name}?dryRun=All&fieldManager=test`,
    body,
    { 'content-type': 'application/apply-patch+yaml' },
  );
  const { findings } = await audited(
    temporaryFolder({ 'cluster/apps.yaml': yaml(kustomization('apps', './apps')), 'apps/object.yaml': yaml(body) }),
  );
  expect(status).not.toBe(404);
  expect(findings.some(({ rule, effect }) => rule === 'gitops-field-invalid' && effect === 'rejected')).toBe(
    status >= 400,
  );
});
