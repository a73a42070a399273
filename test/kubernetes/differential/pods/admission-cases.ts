// Generated namespaces and pods. A pod starts out fit for any namespace and gets a few edits, so that one fault seldom
// hides another.
import { withValueAt } from '../../../../src/util/path';

const CPU = ['0', '50m', '100m', '250m', '500m', '1', '1500m', '2'];
const MEMORY = ['0', '64Mi', '128Mi', '200M', '256Mi', '512Mi', '1Gi', '2Gi'];
const SIZES = { cpu: CPU, memory: MEMORY };

export const CLASSES = [
  { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata: { name: 'high' }, value: 1000 },
  {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: 'usual' },
    value: 10,
    globalDefault: true,
  },
  {
    apiVersion: 'node.k8s.io/v1',
    kind: 'RuntimeClass',
    metadata: { name: 'sandbox' },
    handler: 'sandbox',
    overhead: { podFixed: { cpu: '250m', memory: '128Mi' } },
    scheduling: { nodeSelector: { runtime: 'sandbox' } },
  },
];

const some = (random, items, probability) => items.filter(() => random.chance(probability));

/** Amounts that rise from each field to the next, as the server demands of both a container and a LimitRange. */
function risingAmounts(random, fields, probability, from = 0) {
  const result = {};
  for (const [resource, sizes] of Object.entries(SIZES)) {
    const picks = fields.map(() => from + random.below(sizes.length - from)).sort();
    for (const [index, field] of fields.entries())
      if (random.chance(probability)) result[field] = { ...result[field], [resource]: sizes[picks[index]] };
  }
  return result;
}

function limitRangeOf(random) {
  const ratio = () =>
    random.chance(0.2)
      ? { maxLimitRequestRatio: { [random.pick(['cpu', 'memory'])]: random.pick(['1', '2', '2500m']) } }
      : {};
  const limits = [
    { type: 'Container', ...risingAmounts(random, ['min', 'defaultRequest', 'default', 'max'], 0.35, 1), ...ratio() },
    ...(random.chance(0.3) ? [{ type: 'Pod', ...risingAmounts(random, ['min', 'max'], 0.35, 1), ...ratio() }] : []),
  ];
  return { apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'limits' }, spec: { limits } };
}

function quotaOf(random, name) {
  const names = ['cpu', 'memory', 'requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'];
  const amount = (each) => random.pick(each.endsWith('cpu') ? ['500m', '2', '3', '8'] : ['512Mi', '2Gi', '8Gi']);
  const compute = Object.fromEntries(some(random, names, 0.25).map((each) => [each, amount(each)]));
  const hard = { ...compute, pods: random.pick(['0', '5', '5', '5']) };
  const ofClass = (operator, values) => ({
    scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator, values }] },
  });
  const spec = random.pick([
    { hard },
    { hard: { ...hard, 'requests.test.invalid/gpu': '1', 'limits.ephemeral-storage': '1Gi' } },
    { hard, scopes: [random.pick(['Terminating', 'NotTerminating', 'NotBestEffort'])] },
    { hard: { pods: '0' }, scopes: [random.pick(['BestEffort', 'CrossNamespacePodAffinity'])] },
    {
      hard,
      ...random.pick([
        ofClass('In', ['high']),
        ofClass('In', ['usual']),
        ofClass('NotIn', ['usual']),
        ofClass('Exists'),
      ]),
    },
  ]);
  return { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name }, spec };
}

/** A Namespace, then what is in it. */
export function namespaceOf(random, name) {
  const version = random.pick([
    'latest',
    'latest',
    ...[0, 7, 8, 18, 19, 21, 22, 23, 24, 25, 27, 29, 31, 32, 33, 34, 40].map((minor) => `v1.${minor}`),
  ]);
  const mode = `pod-security.kubernetes.io/${random.pick(['enforce', 'enforce', 'enforce', 'enforce', 'warn'])}`;
  const labels = {
    [mode]: random.pick(['privileged', 'baseline', 'baseline', 'restricted', 'restricted']),
    [`${mode}-version`]: version,
  };
  const contents = [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'runner' } },
    ...(random.chance(0.35) ? [limitRangeOf(random)] : []),
    ...some(random, ['first', 'second'], 0.25).map((each) => quotaOf(random, each)),
  ];
  return [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }, ...contents];
}

const PROFILES = [
  { type: 'Unconfined' },
  { type: 'RuntimeDefault' },
  { type: 'Localhost', localhostProfile: 'own' },
  undefined,
];
const IN_EITHER_CONTEXT = {
  runAsNonRoot: [true, false, undefined],
  runAsUser: [0, 1000],
  seccompProfile: PROFILES,
  appArmorProfile: PROFILES,
  seLinuxOptions: [
    { type: 'container_t' },
    { type: 'container_engine_t' },
    { type: 'spc_t' },
    { user: 'u' },
    { role: 'r' },
    { level: 's0' },
  ],
};
const inContext = (fields) => Object.entries(fields).map(([field, values]) => [['securityContext', field], values]);
const SYSCTLS = [
  'ip_local_port_range',
  'ip_local_reserved_ports',
  'tcp_keepalive_time',
  'tcp_fin_timeout',
  'tcp_rmem',
  'ip_forward',
];

const POD_EDITS = [
  ...inContext({ ...IN_EITHER_CONTEXT, sysctls: SYSCTLS.map((name) => [{ name: `net.ipv4.${name}`, value: '1' }]) }),
  ...['hostNetwork', 'hostPID', 'hostIPC', 'hostUsers'].map((field) => [[field], [true, false]]),
  [
    ['volumes'],
    [
      { hostPath: { path: '/var' } },
      { emptyDir: {} },
      {},
      { nfs: { server: 'files.invalid', path: '/' } },
      { csi: { driver: 'test.invalid' } },
      { downwardAPI: {} },
    ].map((source) => [{ name: 'data', ...source }]),
  ],
  [['activeDeadlineSeconds'], [60]],
  [['serviceAccountName'], ['runner', 'default', 'nobody']],
  [['priorityClassName'], ['high', 'usual', 'system-node-critical', 'unheard-of']],
  [['priority'], [10, 1000]],
  [['preemptionPolicy'], ['Never', 'PreemptLowerPriority']],
  [['runtimeClassName'], ['sandbox', 'sandbox', 'unheard-of']],
  [['nodeSelector'], [{ runtime: 'sandbox' }, { runtime: 'plain' }]],
  [['resources'], [{ limits: { cpu: '8', memory: '8Gi' } }, { requests: { cpu: '8' } }]],
  [
    ['affinity', 'podAntiAffinity', 'requiredDuringSchedulingIgnoredDuringExecution'],
    [{}, { namespaces: ['other'] }, { namespaceSelector: {} }].map((reach) => [
      { topologyKey: 'zone', labelSelector: {}, ...reach },
    ]),
  ],
];

const CONTAINER_EDITS = [
  ...inContext({
    ...IN_EITHER_CONTEXT,
    allowPrivilegeEscalation: [true, undefined],
    procMount: ['Default', 'Unmasked'],
    capabilities: [
      undefined,
      { drop: ['all'] },
      { drop: ['NET_RAW'] },
      ...['NET_BIND_SERVICE', 'CHOWN', 'NET_RAW', 'CAP_CHOWN'].map((name) => ({ drop: ['ALL'], add: [name] })),
    ],
  }),
  [['securityContext'], [undefined, { privileged: true }, { privileged: false }]],
  [['ports'], [[{ containerPort: 80 }], [{ containerPort: 80, hostPort: 80 }], [{ containerPort: 80, hostPort: 0 }]]],
  [
    ['livenessProbe'],
    [
      { tcpSocket: { port: 80 } },
      { tcpSocket: { port: 80, host: 'db.invalid' } },
      { httpGet: { port: 80, host: 'db.invalid' } },
    ],
  ],
  [['lifecycle'], [{ preStop: { httpGet: { port: 80, host: 'db.invalid' } } }]],
  [
    ['resources', 'limits', 'test.invalid/gpu'],
    ['1', '2'],
  ],
  [
    ['resources', 'limits', 'ephemeral-storage'],
    ['500Mi', '2Gi'],
  ],
];

const ANNOTATIONS = [
  { 'container.apparmor.security.beta.kubernetes.io/app': 'unconfined' },
  { 'container.apparmor.security.beta.kubernetes.io/app': 'runtime/default' },
  { 'seccomp.security.alpha.kubernetes.io/pod': 'unconfined' },
  { 'container.seccomp.security.alpha.kubernetes.io/app': 'unconfined' },
];

export function templateOf(random) {
  const isWindows = random.chance(0.04);
  const stated = random.pick([0, 0.6, 1, 1]);
  const container = (name, more = {}) => ({
    name,
    image: 'registry.invalid/shop:1',
    resources: risingAmounts(random, ['requests', 'limits'], stated),
    securityContext: isWindows ? {} : { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    ...more,
  });
  let spec = {
    restartPolicy: 'Never',
    os: isWindows ? { name: 'windows' } : undefined,
    securityContext: { runAsNonRoot: true, seccompProfile: isWindows ? undefined : { type: 'RuntimeDefault' } },
    initContainers: some(random, [container('sidecar', { restartPolicy: 'Always' }), container('setup')], 0.25),
    containers: [container('app'), ...some(random, [container('helper')], 0.25)],
  };
  for (let edits = random.below(4); edits > 0; edits--) {
    const list = spec.initContainers.length > 0 && random.chance(0.3) ? 'initContainers' : 'containers';
    const [prefix, choices] = random.chance(0.55)
      ? [[], POD_EDITS]
      : [[list, random.below(spec[list].length)], CONTAINER_EDITS];
    const [path, values] = random.pick(choices);
    spec = withValueAt(spec, [...prefix, ...path], random.pick(values));
  }
  return { metadata: { annotations: random.chance(0.06) ? random.pick(ANNOTATIONS) : undefined }, spec };
}
