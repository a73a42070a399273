import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { Agent, request as httpsRequest } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { apiServerFolder, binFolder } from '../../scripts/tools.mjs';
import { writeFiles } from './files';
import { startKubelet } from './kubelet';
import { eventually, freePorts, startServer, succeed } from './programs';

const BIN = binFolder('kubernetes');

/** The scheduler misses some events that free a node, and by default looks again only after five minutes. */
const RETRY_SOON = '--pod-max-in-unschedulable-pods-duration=5s';

/**
 * A real API server on loopback. `version` picks another release, such as `1.29`. With `controllers`, the real controller
 * manager and scheduler run too, and a stand-in for the kubelets of as many `nodes`, so that pods start and end.
 */
export async function startCluster({ version = undefined, flags = [], controllers = false, nodes = 1 } = {}) {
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
    startServer(apiServer, [...apiServerFlags(store, port), admissionFlag(controllers), ...flags], { cwd }),
  ];

  let agent;
  /** One request as the administrator. */
  const request = (method, path, body = undefined, headers = {}) =>
    new Promise((resolve, reject) => {
      agent ??= new Agent({ keepAlive: true, ca: readFileSync(caFile) });
      const all = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers };
      // Node sends the body of a DELETE only when told that there is one.
      if (body !== undefined) all['transfer-encoding'] = 'chunked';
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
  let kubelet;
  if (controllers) {
    const common = [`--kubeconfig=${kubeconfig}`, '--secure-port=0', '--leader-elect=false'];
    servers.push(
      startServer(join(BIN, 'kube-controller-manager'), [...common, ...controllerFlags(caFile)], { cwd }),
      startServer(join(BIN, 'kube-scheduler'), [...common, RETRY_SOON], { cwd }),
    );
    kubelet = await startKubelet(request, { nodes });
    await eventually('the controllers', () => {
      servers.forEach((server) => server.assertRunning());
      return answers('/api/v1/namespaces/default/serviceaccounts/default');
    });
  }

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
      await kubelet?.stop();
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
  ];
}

/** No webhook can answer here, and no node reports in. Two more plugins count on a controller to follow them up. */
function admissionFlag(controllers) {
  const always = ['MutatingAdmissionWebhook', 'ValidatingAdmissionWebhook', 'TaintNodesByCondition'];
  const unattended = controllers ? [] : ['ServiceAccount', 'StorageObjectInUseProtection'];
  return `--disable-admission-plugins=${[...always, ...unattended].join(',')}`;
}

function controllerFlags(caFile) {
  return [
    // The nodes send no heartbeat, so the controller that evicts the pods of silent nodes stays off.
    '--controllers=*,-node-lifecycle-controller',
    '--service-account-private-key-file=sa.key',
    `--root-ca-file=${caFile}`,
    '--flex-volume-plugin-dir=volume-plugins',
    '--pvclaimbinder-sync-period=1s',
    '--kube-api-qps=200',
    '--kube-api-burst=400',
  ];
}
