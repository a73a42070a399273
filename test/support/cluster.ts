import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { Agent, request as httpsRequest } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { apiServerFolder, binFolder } from '../../scripts/tools.mjs';
import { writeFiles } from './files';
import { eventually, freePorts, startServer, succeed } from './programs';

const BIN = binFolder('kubernetes');

/** A real API server on loopback, with no controllers and no kubelet. `version` picks another release, such as `1.29`. */
export async function startCluster({ version = undefined, flags = [] } = {}) {
  const apiServer = join(version ? apiServerFolder(version) : BIN, 'kube-apiserver');
  const cwd = mkdtempSync(join(tmpdir(), 'hc-cluster-'));
  const [port, storePort, peerPort] = await freePorts(3);
  const token = randomUUID();
  const url = `https://127.0.0.1:${port}`;
  const store = `http://127.0.0.1:${storePort}`;
  const caFile = join(cwd, 'certs/apiserver.crt');

  const kubeconfigFor = (bearer) => {
    const name = `kubeconfig-${randomUUID()}`;
    writeFiles(cwd, { [name]: kubeconfigOf(url, caFile, bearer) });
    return join(cwd, name);
  };
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFiles(cwd, {
    'sa.key': privateKey.export({ type: 'pkcs1', format: 'pem' }),
    'tokens.csv': `${token},admin,admin,system:masters\n`,
  });
  const servers = [
    startServer(join(BIN, 'etcd'), etcdFlags(store, peerPort), { cwd }),
    startServer(apiServer, [...apiServerFlags(store, port), ...flags], { cwd }),
  ];

  let agent;
  /** One request as the administrator. */
  const request = (method, path, body = undefined, headers = {}) =>
    new Promise((resolve, reject) => {
      agent ??= new Agent({ keepAlive: true, ca: readFileSync(caFile) });
      const all = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers };
      httpsRequest(url + path, { method, agent, headers: all }, async (response) => {
        const answer = await text(response);
        const isJson = response.headers['content-type']?.includes('json');
        resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(answer) : answer });
      })
        .on('error', reject)
        .end(body === undefined ? undefined : JSON.stringify(body));
    });
  const answers = async (path) => (await request('GET', path).catch(() => (agent = undefined)))?.status === 200;

  await eventually('the API server', async () => {
    servers.forEach((server) => server.assertRunning());
    return existsSync(caFile) && (await answers('/readyz')) && answers('/api/v1/namespaces/default');
  });

  const kubeconfig = kubeconfigFor(token);
  const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(cwd, 'cache') };
  const kubectl = (args, input = '') => succeed(join(BIN, 'kubectl'), args, { env, input });
  return {
    url,
    token,
    caFile,
    kubeconfig,
    env,
    request,
    kubectl,
    /** A kubeconfig with only the rights of an existing service account. */
    async kubeconfigOfAccount(namespace, name) {
      return kubeconfigFor((await kubectl(['-n', namespace, 'create', 'token', name])).trim());
    },
    async stop() {
      agent?.destroy();
      await Promise.all(servers.map((server) => server.stop()));
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}

function kubeconfigOf(server, caFile, token) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'local', cluster: { server, 'certificate-authority': caFile } }],
    users: [{ name: 'user', user: { token } }],
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'user' } }],
    'current-context': 'local',
  };
}

function etcdFlags(store, peerPort) {
  return [
    '--data-dir=etcd',
    '--unsafe-no-fsync',
    `--listen-client-urls=${store}`,
    `--advertise-client-urls=${store}`,
    `--listen-peer-urls=http://127.0.0.1:${peerPort}`,
  ];
}

function apiServerFlags(store, port) {
  return [
    `--etcd-servers=${store}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    // Routing by endpoints, of which there are none, keeps the server from dialling a Service's cluster IP.
    '--enable-aggregator-routing',
    '--cert-dir=certs',
    '--allow-privileged',
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--service-cluster-ip-range=10.96.0.0/16',
    '--service-account-key-file=sa.key',
    '--service-account-signing-key-file=sa.key',
    '--service-account-issuer=https://kubernetes.default.svc',
    '--disable-admission-plugins=ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook,StorageObjectInUseProtection',
  ];
}
