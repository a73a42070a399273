import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { audited } from '../audit/support';
import { below } from '../gates/shop';
import { application, gitRepo, pathSource, THIS_REPO, yaml } from '../gitops/support';
import { temporaryFolder } from '../support/files';
import { configMapTemplate } from '../support/objects';
import { succeed } from '../support/programs';

const outside = temporaryFolder({ 'private.json': { const: 'pL4nT3d' } });
const requests = [];
const server = createServer(({ url }, response) => {
  requests.push(url);
  response.end(
    JSON.stringify(url === '/onward.json' ? { $ref: `file://${outside}/private.json` } : { type: 'integer' }),
  );
});
const remote = (name) => `http://127.0.0.1:${server.address().port}/${name}`;
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close());

const chart = (name) => ({
  'Chart.yaml': { apiVersion: 'v2', name, version: '1.0.0' },
  'values.yaml': { size: 'large', mode: 'fast' },
  'templates/main.yaml': configMapTemplate('a: b').replace(/name: .*/, `name: ${name}`),
});

/** A pull request that gives the chart, or its subchart, a schema. */
async function auditOf(schema, { folder = 'chart', offline = false } = {}) {
  const base = { ...below('chart', chart('shop')), ...below('chart/charts/db', chart('db')) };
  const cwd = await gitRepo(
    { ...base, 'shop.yaml': yaml(application('shop', pathSource('chart'))) },
    { [`${folder}/values.schema.json`]: schema },
  );
  await succeed('git', ['remote', 'add', 'origin', THIS_REPO], { cwd });
  requests.length = 0;
  return audited(cwd, { base: 'HEAD', offline });
}
const sizeAt = ($ref, more = {}) => ({ properties: { size: { $ref }, ...more } });

test.each([
  ['by its URL', () => sizeAt(`file://${outside}/private.json`), 'chart'],
  ['from a subchart, by a path', () => sizeAt(`${outside}/private.json`), 'chart/charts/db'],
  ['below an $id', () => ({ $id: `file://${outside}/own.json`, ...sizeAt('private.json') }), 'chart'],
])('a file that a schema names %s is not read, and the run does not pass', async (_, schema, folder) => {
  const report = await auditOf(schema(), { folder });
  expect([report.verdict, report.findings]).toEqual(['incomplete', []]);
  expect(JSON.stringify(report)).not.toContain('pL4nT3d');
});

test('a file that a remote schema names does not show', async () => {
  const report = await auditOf(sizeAt(remote('onward.json')));
  expect(report.verdict).toBe('fail');
  expect(JSON.stringify(report)).not.toContain('pL4nT3d');
});

test('offline, a remote part is not fetched, the report says so, and the rest still holds', async () => {
  const report = await auditOf(sizeAt(remote('size.json')), { folder: 'chart/charts/db', offline: true });
  expect([requests, report.verdict, report.notChecked.map(({ limit }) => limit)]).toEqual([[], 'pass', ['not-given']]);
  const refused = await auditOf(sizeAt(remote('size.json'), { mode: { const: 'safe' } }), { offline: true });
  expect([requests, refused.findings.map(({ path }) => path)]).toEqual([[], ['mode']]);
});

test("a schema's references to its own parts, and to its draft, are left alone", async () => {
  const schema = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    $id: remote('own.json'),
    definitions: { size: { type: 'integer' } },
  };
  const report = await auditOf({ ...schema, ...sizeAt(`${remote('own.json')}#/definitions/size`) }, { offline: true });
  expect([requests, report.findings.map(({ path }) => path)]).toEqual([[], ['size']]);
});
