// A real Argo CD without its API server: the controller, the repo-server, Redis, and the sidecar with the shipped plugin.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse } from 'yaml';
import { relayTo } from './argo-relay.mjs';
import { temporaryFolder } from './files';
import { HELM, ROOT, eventually, freePorts, startServer } from './programs';

export const IN_CLUSTER = 'https://kubernetes.default.svc';

const SHIPPED_PARAMS = parse(readFileSync(join(ROOT, 'deploy/argocd/params-patch.yaml'), 'utf8')).data;

/** On a loaded machine a render can miss its deadline. It is then tried again. */
const TIMED_OUT = /no answer within|did not finish within|DeadlineExceeded/;

const POLLS_PER_TOUCH = 80;

/** Argo CD's types and settings, and the sidecar's shipped rights. It gives the sidecar's kubeconfig. */
export async function prepareForArgo(cluster) {
  const apply = (items) => cluster.kubectl(['apply', '-f-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await apply([definitionOf('Application'), definitionOf('AppProject')]);
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd', '--all', '--timeout=120s']);
  const named = (name) => ({ name, namespace: 'argocd', labels: { 'app.kubernetes.io/part-of': 'argocd' } });
  const project = {
    sourceRepos: ['*'],
    sourceNamespaces: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
  };
  await apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'argocd' } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: named('argocd-repo-server') },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: named('argocd-cm') },
    { apiVersion: 'v1', kind: 'Secret', metadata: named('argocd-secret'), stringData: { 'server.secretkey': 'test' } },
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: named('default'), spec: project },
  ]);
  await cluster.kubectl(['apply', '-f', 'deploy/reader/role.yaml', '-f', 'deploy/argocd/rbac.yaml']);
  return cluster.kubeconfigOfAccount('argocd', 'argocd-repo-server');
}

/** The controller writes an Application's status through the main resource, so there is no subresource. */
function definitionOf(kind) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.argoproj.io` },
    spec: {
      group: 'argoproj.io',
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
    },
  };
}

/** Apps may live in the namespaces `argocd` and `tenant`. */
export async function startArgo(cluster) {
  const sidecarKubeconfig = await prepareForArgo(cluster);
  const state = temporaryFolder();
  const [sockets, relays, work, tmp] = ['sockets', 'relays', 'work', 'tmp'].map((name) => join(state, name));
  for (const folder of [sockets, relays, work, tmp]) mkdirSync(folder);
  const [redisPort, repoPort, metricsPort] = await freePorts(3);
  const redis = [`--redis=127.0.0.1:${redisPort}`, '--redis-compress=none'];
  // This Argo CD ships Helm 3.
  const PATH = [dirname(HELM.helm3), join(ROOT, 'bin'), process.env.PATH].join(delimiter);
  const common = { PATH, HOME: state, TMPDIR: tmp, ARGOCD_GPG_ENABLED: 'false', ARGOCD_PLUGINSOCKFILEPATH: sockets };
  const as = (name, env) => ({ cwd: state, env: { ...common, ARGOCD_BINARY_NAME: `argocd-${name}`, ...env } });

  const servers = [
    startServer('redis-server', ['--bind', '127.0.0.1', '--port', `${redisPort}`, '--save', ''], { cwd: state }),
    startServer(
      'argocd',
      ['--config-dir-path', join(ROOT, 'deploy/argocd')],
      as('cmp-server', { ARGOCD_CMP_WORKDIR: work, KUBECONFIG: sidecarKubeconfig }),
    ),
    startServer(
      'argocd',
      [
        '--address=127.0.0.1',
        `--port=${repoPort}`,
        '--disable-tls',
        ...redis,
        '--metrics-address=127.0.0.1',
        `--metrics-port=${metricsPort}`,
      ],
      as('repo-server', {
        ARGOCD_REPO_CACHE_EXPIRATION: SHIPPED_PARAMS['reposerver.repo.cache.expiration'],
        ARGOCD_ASK_PASS_SOCK: join(state, 'askpass'),
        ARGOCD_SSH_DATA_PATH: tmp,
        ARGOCD_TLS_DATA_PATH: tmp,
      }),
    ),
  ];
  const assertRunning = () => servers.forEach((server) => server.assertRunning());
  await eventually('the repo-server', async () => {
    assertRunning();
    return readdirSync(sockets).length > 0 && (await isOpen(redisPort)) && isOpen(repoPort);
  });

  const ports = [Number(new URL(cluster.url).port), redisPort, repoPort];
  const bridges = ports.map((port) => relayTo({ host: '127.0.0.1', port }).listen(join(relays, `${port}`)));
  const controller = ['argocd', '--namespace=argocd', '--application-namespaces=tenant', ...redis];
  servers.push(
    startServer(
      'unshare',
      isolated([...controller, `--repo-server=127.0.0.1:${repoPort}`, '--repo-server-plaintext'], relays, ports),
      as('application-controller', { ARGOCD_FAKE_IN_CLUSTER: 'true', KUBECONFIG: cluster.kubeconfig }),
    ),
  );

  return {
    ...applicationsIn(cluster, redisPort, assertRunning),
    async stop() {
      await Promise.all(servers.map((server) => server.stop()));
      bridges.forEach((bridge) => bridge.close());
      // The repo-server makes its clones unreadable.
      if (existsSync(state)) execFileSync('chmod', ['-R', 'u+rwX', state]);
    },
  };
}

/** The controller's metrics listener binds to every interface, so it gets a network with nothing but loopback. */
function isolated(command, relays, ports) {
  const asRoot = process.getuid() === 0 ? [] : ['--user', '--map-root-user'];
  const script = [
    'ip link set lo up',
    `"$0" "$1" "$2" ${ports.join(' ')} &`,
    `until ss --listening --tcp --numeric | grep --quiet :${ports.at(-1)}; do sleep 0.1; done`,
    'shift 2',
    '"$@"',
  ];
  const relay = [process.execPath, join(import.meta.dirname, 'argo-relay.mjs'), relays];
  return [...asRoot, '--net', '--pid', '--kill-child', 'sh', '-c', script.join('\n'), ...relay, ...command];
}

function isOpen(port) {
  return new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(socket.destroy())).on('error', () => resolve(false));
  });
}

/** What the repo-server puts in its cache for an app during `work`. It is gone too soon to be read from there. */
async function renderCachedDuring(redisPort, name, work) {
  const socket = connect(redisPort, '127.0.0.1');
  const lines = createInterface({ input: socket });
  socket.write('MONITOR\r\n');
  await once(lines, 'line');
  let render;
  lines.on('line', (line) => {
    const [, key, value] = /"set" "(mfst\|.*?)" ("\{.*\\n")/.exec(line) ?? [];
    // Redis quotes as JSON does, but for bytes outside ASCII.
    const quoted =
      key?.includes(`|${name}|`) && value.replace(/\\(?:x(..)|.)/g, (all, hex) => (hex ? `\\u00${hex}` : all));
    if (quoted) render = JSON.parse(Buffer.from(JSON.parse(quoted), 'latin1').toString()).manifestResponse ?? render;
  });
  // A refresh that was already under way may answer the request, with a render from before it.
  const outcome = async () => {
    const { conditions } = await work();
    return conditions?.some(({ type }) => type === 'ComparisonError') ? {} : render && { render };
  };
  try {
    return (await eventually(`the render of ${name}`, outcome, 240)).render;
  } finally {
    socket.destroy();
  }
}

function applicationsIn(cluster, redisPort, assertRunning) {
  return {
    /** Creates an app that deploys to a new namespace of its own name. */
    async create(name, spec, namespace = 'argocd') {
      const all = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applications`;
      const path = `${all}/${name}`;
      const patch = (body) => cluster.request('PATCH', path, body, { 'content-type': 'application/merge-patch+json' });
      /**
       * The controller writes the answers to its own patches into its cache, where a late one hides a newer request
       * until the app changes again. So the app is touched now and then.
       */
      const until = (what, test) => {
        let polls = 0;
        const probe = async () => {
          assertRunning();
          const { body } = await cluster.request('GET', path);
          if (test(body)) return body.status;
          if (++polls % POLLS_PER_TOUCH === 0) await patch({ metadata: { annotations: { touched: `${Date.now()}` } } });
        };
        return eventually(`${what} of ${name}`, probe, 240);
      };
      const refresh = async () => {
        await patch({ metadata: { annotations: { 'argocd.argoproj.io/refresh': 'hard' } } });
        const status = await until(
          'the refresh',
          ({ metadata }) => !metadata.annotations?.['argocd.argoproj.io/refresh'],
        );
        return TIMED_OUT.test(JSON.stringify(status.conditions)) ? refresh() : status;
      };

      for (const each of [name, namespace])
        await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: each } });
      await cluster.request('POST', all, {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'Application',
        metadata: { name },
        spec: { project: 'default', destination: { server: IN_CLUSTER, namespace: name }, ...spec },
      });
      /** Runs a sync to its end, and gives its `phase` and `message`. The last operation's fields would leak into it. */
      const sync = async (request = {}) => {
        await patch({ operation: { sync: request }, status: { operationState: null } });
        const isOver = ({ operation, status }) => !operation && status?.operationState?.finishedAt;
        const { operationState } = await until('the sync', isOver);
        return TIMED_OUT.test(operationState.message) ? refresh().then(() => sync(request)) : operationState;
      };
      return {
        patch,
        refresh,
        sync,
        /** What the repo-server renders for the app as it stands, or undefined when it refuses. */
        async manifests() {
          await refresh();
          const render = await renderCachedDuring(redisPort, name, refresh);
          return render && (render.manifests ?? []).map((manifest) => JSON.parse(manifest));
        },
      };
    },
  };
}
