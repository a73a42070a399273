// Each kubeconfig is given to the real Helm and to the check, against a real API server.
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startCluster } from '../support/cluster';
import { temporaryChart, temporaryFolder } from '../support/files';
import { deployment } from '../support/objects';
import { HELM, execute, hermesCheck, succeed } from '../support/programs';

const EXEC_API = 'client.authentication.k8s.io/v1';

let cluster, chart;
beforeAll(async () => {
  cluster = await startCluster();
  chart = temporaryChart({ 'templates/main.yaml': deployment() });
  await succeed(HELM.helm4, ['install', 'shop', chart], { env: cluster.env });
  await cluster.kubectl(['create', 'clusterrolebinding', 'ops', '--clusterrole=cluster-admin', '--group=ops']);
});
afterAll(() => cluster?.stop());

/** A folder with a kubeconfig, and the ways to use it. Both programs run in another folder. */
function signIn(user, { files = {}, server = {}, env = {} } = {}) {
  const folder = temporaryFolder({
    ...files,
    config: {
      clusters: [{ name: 'it', cluster: { server: cluster.url, 'certificate-authority': cluster.caFile, ...server } }],
      users: [{ name: 'me', user }],
      contexts: [{ name: 'it', context: { cluster: 'it', user: 'me' } }],
      'current-context': 'it',
    },
  });
  if (files.plugin) chmodSync(join(folder, 'plugin'), 0o755);
  const options = { env: { KUBECONFIG: join(folder, 'config'), ...env } };
  return {
    folder,
    helm: () => execute(HELM.helm4, ['get', 'metadata', 'shop'], options),
    check: (...flags) => hermesCheck(['shop', chart, ...flags], options),
  };
}

test.each([
  ['a tokenFile beside it', 0, () => [{ tokenFile: 'token' }, { files: { token: `${cluster.token}\n` } }]],
  [
    'a tokenFile and a stale token',
    0,
    () => [{ token: 'old', tokenFile: 'token' }, { files: { token: cluster.token } }],
  ],
  ['a tokenFile that is missing', 2, () => [{ tokenFile: 'token' }]],
  [
    'as-groups',
    0,
    () => [{ token: cluster.token, as: 'ann', 'as-groups': ['ops'], 'as-user-extra': { 'a/b': ['c'] } }],
  ],
  ['as, with no group', 2, () => [{ token: cluster.token, as: 'ann' }]],
  [
    'a token and a plugin',
    0,
    () => [{ token: cluster.token, exec: { apiVersion: EXEC_API, command: 'false', interactiveMode: 'Never' } }],
  ],
])('a kubeconfig with %s works as with Helm', async (_, code, settings) => {
  const { helm, check } = signIn(...settings());
  expect((await helm()).code === 0).toBe(code === 0);
  expect(await check()).toMatchObject({ code });
});

test('HTTPS_PROXY carries the requests, as it does those of Helm', async () => {
  const tunnels = [];
  // Whatever name it is asked for, the proxy leads to the test's own server.
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    const upstream = connect(Number(new URL(cluster.url).port), '127.0.0.1');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => upstream.destroy())
      .pipe(upstream.on('error', () => socket.destroy()))
      .pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const env = { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NO_PROXY: 'other.invalid' };
  const server = { server: 'https://cluster.invalid', 'tls-server-name': 'kubernetes' };
  const proxied = signIn({ token: cluster.token }, { server, env });
  for (const program of [proxied.helm, proxied.check]) {
    expect(await program()).toMatchObject({ code: 0 });
    expect(new Set(tunnels.splice(0))).toEqual(new Set(['cluster.invalid:443']));
  }
  expect(await signIn({ token: cluster.token }, { env }).check()).toMatchObject({ code: 0 });
  expect(tunnels).toEqual([]);
  proxy.close();
});

describe('a credential plugin', () => {
  /** It notes each run beside itself, and then does `rest`. */
  const withPlugin = (rest, exec = {}, options = {}) =>
    signIn(
      { exec: { apiVersion: EXEC_API, command: './plugin', interactiveMode: 'IfAvailable', ...exec } },
      { ...options, files: { plugin: `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$(dirname "$0")/runs"\n${rest}\n` } },
    );
  const printing = (status) => `echo '${JSON.stringify({ apiVersion: EXEC_API, kind: 'ExecCredential', status })}'`;
  const takeRuns = (folder) => {
    const file = join(folder, 'runs');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
    rmSync(file, { force: true });
    return lines.map((line) => JSON.parse(line));
  };

  test('runs once, from beside the kubeconfig, is told what Helm tells it, and shows its prompt', async () => {
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'shop' } }];
    const { folder, helm, check } = withPlugin(
      `echo "Enter the code $CODE" >&2\n${printing({ token: cluster.token })}`,
      { provideClusterInfo: true, env: [{ name: 'CODE', value: 'XY-12' }], args: ['--client-secret=hunter2-hunter2'] },
      { server: { extensions } },
    );
    expect(await helm()).toMatchObject({ code: 0 });
    const [toldByHelm] = takeRuns(folder);
    const { code, stderr } = await check('--debug');
    expect([code, takeRuns(folder)]).toEqual([0, [toldByHelm]]);
    expect(stderr).toContain('Enter the code XY-12');
    expect(stderr).not.toContain('hunter2');
  });

  test('runs again once its credential has expired', async () => {
    const { folder, check } = withPlugin(
      `if [ -e "$0.used" ]; then ${printing({ token: cluster.token })}; else touch "$0.used"\n` +
        `${printing({ token: cluster.token, expirationTimestamp: '2001-01-01T00:00:00Z' })}; fi`,
    );
    expect(await check()).toMatchObject({ code: 0 });
    expect(takeRuns(folder)).toHaveLength(2);
  });

  test.each([
    ['hangs', 'sleep 600', {}, /within 1 s/, 1],
    ['fails', 'exit 3', {}, /exit code 3/, 1],
    ['prints its token bare', 'echo hunter2-hunter2', {}, /no credential/, 1],
    ['needs a terminal', '', { interactiveMode: 'Always' }, /terminal/, 0],
    ['is missing', '', { command: './other', installHint: 'Ask the platform team.' }, /platform team/, 0],
  ])('that %s stops the check', async (_, rest, exec, cause, runs) => {
    const { folder, check } = withPlugin(rest, exec, {
      env: { HERMES_CHECK_TIMEOUT: rest.startsWith('sleep') ? '1' : '' },
    });
    const { code, stderr } = await check();
    expect([code, takeRuns(folder).length]).toEqual([2, runs]);
    expect(stderr).toMatch(cause);
    expect(stderr).not.toContain('hunter2');
  });
});
