// A real API server behind a proxy that fakes one fault at a time.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster';
import { cart, cartCrd, object, string } from '../support/crds';
import { temporaryChart } from '../support/files';
import { deployment, raisedRules, reselected } from '../support/objects';
import { HELM, freePorts, hermesCheck, succeed } from '../support/programs';

let cluster, proxy, harmless, harmful;
/** Answers a request itself and returns true, or leaves it to the real server. */
let fault = () => false;

beforeAll(async () => {
  cluster = await startCluster();
  [harmless, harmful] = [deployment(), reselected()].map((object) => temporaryChart({ 'templates/main.yaml': object }));
  await succeed(HELM.helm4, ['install', 'shop', harmless], { env: cluster.env });
  proxy = createServer(async (request, response) => {
    if (await fault(request.url, response)) return;
    const sent = request.method === 'GET' ? undefined : await json(request);
    const { status, body } = await cluster.request(request.method, request.url, sent, {
      accept: request.headers.accept,
    });
    answer(response, status, body);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
});
afterEach(() => void (fault = () => false));
afterAll(() => (proxy?.close().closeAllConnections(), cluster?.stop()));

function answer(response, status, body, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  return true;
}

async function check(chart, { port = proxy.address().port, release = 'shop', env = {} } = {}) {
  const { code, stdout, stderr } = await hermesCheck(
    [release, chart, '--kube-apiserver', `http://127.0.0.1:${port}`, '-o', 'json'],
    { env },
  );
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

const oneLine = (cause) => ({ code: 2, stderr: expect.stringMatching(new RegExp(`^hermes-check: .*${cause}.*\n$`)) });
const onDeployments = (act) => (url, response) => url.includes('/deployments') && act(response, url);
/** A fault that passes after it has struck `times` times. */
const passing = (times, act) => (response, url) => times-- > 0 && act(response, url);

const throttle = (response) => answer(response, 429, { message: 'too many requests' }, { 'retry-after': '1' });
const drop = (response) => (
  response.writeHead(200, { 'content-length': 999 }).write('{"items":[', () => response.destroy()),
  true
);

test('without a fault, the proxy changes nothing', async () => {
  expect(await check(harmless)).toMatchObject({ code: 0, notChecked: [] });
});

test('a cluster that is down', async () => {
  const [port] = await freePorts(1);
  expect(await check(harmless, { port })).toEqual(oneLine('could not reach the cluster .*ECONNREFUSED'));
});

test.each([
  ['never answers', () => true],
  ['stops in the middle of an answer', (response) => (response.writeHead(200).write('{'), true)],
])('a cluster that %s', async (_, stall) => {
  fault = (url, response) => stall(response);
  expect(await check(harmless, { env: { HERMES_CHECK_TIMEOUT: '5' } })).toEqual(oneLine('within 5 s'));
});

test.each([
  ['throttling', throttle],
  ['a dropped connection', drop],
])('%s is waited out', async (_, act) => {
  fault = onDeployments(passing(2, act));
  const report = await check(harmful);
  expect([raisedRules(report), report.notChecked]).toEqual([['immutable-field-changed'], []]);
});

test('connections that keep dropping', async () => {
  fault = onDeployments(drop);
  expect(await check(harmless)).toEqual(oneLine('could not reach the cluster'));
});

test.each([
  ['throttling that lasts', throttle],
  ['a server error', (response) => answer(response, 500, {})],
])("%s on one of the release's kinds keeps the run from passing", async (_, act) => {
  fault = onDeployments(act);
  expect(await check(harmless)).toMatchObject({
    code: 2,
    verdict: 'incomplete',
    notChecked: [{ what: expect.stringContaining('Deployment'), blocking: true }],
  });
});

test('a forbidden kind is reported, and the stored manifest still decides', async () => {
  fault = onDeployments((response) => answer(response, 403, {}));
  const report = await check(harmful);
  expect(raisedRules(report)).toEqual(['immutable-field-changed']);
  expect(report.notChecked).toContainEqual(
    expect.objectContaining({ what: expect.stringContaining('Deployment'), why: expect.stringContaining('rights') }),
  );
});

test('an answer that is not JSON', async () => {
  fault = onDeployments((response) => Boolean(response.end('<html>sign in</html>')));
  expect(await check(harmless)).toEqual(oneLine('its answer is not JSON'));
});

test('an expired page token restarts the list once, and no more', async () => {
  const expire = (response, url) =>
    url.includes('continue=')
      ? answer(response, 410, {})
      : answer(response, 200, { items: [], metadata: { continue: 'next' } });
  fault = onDeployments(passing(2, expire));
  expect(await check(harmless)).toMatchObject({ code: 0, notChecked: [] });
  fault = onDeployments(expire);
  expect(await check(harmless)).toMatchObject({ code: 2, verdict: 'incomplete' });
});

test('a corrupt release record', async () => {
  const metadata = {
    name: 'sh.helm.release.v1.broken.v1',
    labels: { owner: 'helm', name: 'broken', status: 'deployed', version: '1' },
  };
  await cluster.request('POST', '/api/v1/namespaces/default/secrets', {
    metadata,
    stringData: { release: 'H4sIAAAA' },
  });
  expect(await check(harmless, { release: 'broken' })).toEqual(
    oneLine('default/sh.helm.release.v1.broken.v1 is corrupt'),
  );
});

describe('with a custom resource that the upgrade harms', () => {
  const operator = (field) => temporaryChart({ 'templates/crd.yaml': cartCrd(object({ [field]: string() })) });
  const upgrade = () => check(operator('giftwrap'), { release: 'operator' });
  const failing = (pattern, status) => (url, response) =>
    pattern.test(url) && answer(response, status, {}, { 'retry-after': '0.01' });

  beforeAll(async () => {
    await succeed(HELM.helm4, ['install', 'operator', operator('giftWrap')], { env: cluster.env });
    await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
    await cluster.kubectl(['apply', '-f-'], JSON.stringify(cart({ giftWrap: 'red' })));
  });

  test.each([
    ['its list', /\/carts/, 429],
    ['its list', /\/carts/, 500],
    ['the discovery of its group', /example\.com\/v1$/, 503],
  ])('a failure of %s (%s, %i) is no pass', async (_, pattern, status) => {
    fault = failing(pattern, status);
    expect(await upgrade()).toMatchObject({ code: 2 });
  });

  test('rights that end at the namespace find it there', async () => {
    fault = failing(/\/v1\/carts/, 403);
    const report = await upgrade();
    expect(raisedRules(report)).toContain('crd-object-pruned');
    expect(report.notChecked).toMatchObject([{ what: expect.stringContaining('Cart'), limit: 'forbidden' }]);
  });
});

test('a metrics server that is down holds nothing up', async () => {
  fault = async (url, response) => {
    if (url !== '/apis') return url.includes('metrics.k8s.io') && answer(response, 503, {});
    const { groups } = (await cluster.request('GET', url)).body;
    return answer(response, 200, { groups: [...groups, { versions: [{ groupVersion: 'metrics.k8s.io/v1beta1' }] }] });
  };
  expect(await check(harmless)).toMatchObject({ code: 0, notChecked: [] });
});

describe("the user's Secrets", () => {
  const service = (name) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name },
    spec: { ports: [{ port: 5432 }] },
  });
  const reading = (key) => ({ env: [{ name: 'KEY', valueFrom: { secretKeyRef: { name: 'mine', key } } }] });
  const chartOf = (name, key) =>
    temporaryChart({
      'templates/service.yaml': service(name),
      'templates/main.yaml': deployment({ name: 'db', container: reading(key) }),
    });
  const checked = async (chart) => {
    const asked = [];
    fault = (url) =>
      void (url.includes('/secrets') && !url.includes('helm%2C') && !url.includes('/sh.helm') && asked.push(url));
    return { rules: raisedRules(await check(chart, { release: 'db' })), asked };
  };

  beforeAll(async () => {
    await succeed(HELM.helm4, ['install', 'db', chartOf('db', 'password')], { env: cluster.env });
    const others = Array.from({ length: 12 }, (_, index) => [`other-${index}`, { text: 'x' }]);
    for (const [name, stringData] of [['mine', { password: 'x' }], ...others, ['url', { url: 'postgres://db:5432' }]])
      await cluster.request('POST', '/api/v1/namespaces/default/secrets', { metadata: { name }, stringData });
  });

  test('are read by name, where the release refers to them', async () => {
    expect(await checked(chartOf('db', 'admin-password'))).toEqual({
      rules: ['key-missing'],
      asked: ['/api/v1/namespaces/default/secrets/mine'],
    });
  });

  test('are looked through for the address of a Service that goes', async () => {
    expect((await checked(chartOf('postgres', 'password'))).rules).toContain('reference-broken');
  });
});
