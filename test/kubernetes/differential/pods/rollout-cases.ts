// Generated rollouts: a few nodes, some pods that are there already, and a workload in two versions.
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const TAINT = { key: 'dedicated', value: 'db', effect: 'NoSchedule' };
const GPU = 'test.invalid/gpu';

/** Many trials share a cluster, so each has nodes and topology keys of its own. */
export function rolloutOf(random, name) {
  const keys = { trial: 'test.invalid/trial', host: `test.invalid/${name}-host`, zone: `test.invalid/${name}-zone` };
  const nodes = Array.from({ length: 1 + random.below(4) }, (_, index) => nodeOf(random, name, index, keys));
  const kind = random.pick(['Deployment', 'Deployment', 'Deployment', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job']);
  const traits = traitsOf(keys, kind);
  const pick = (trait) => random.pick(traits[trait]);
  const before = Object.fromEntries(
    Object.keys(traits).map((trait) => [trait, random.chance(0.3) ? pick(trait) : undefined]),
  );
  const after = { ...before };
  for (let edits = random.below(3); edits > 0; edits--) {
    const trait = random.pick(Object.keys(traits));
    after[trait] = random.chance(0.85) ? pick(trait) : undefined;
  }
  const [old, next] = [before, after].map((chosen, index) =>
    workloadOf(kind, { [keys.trial]: name }, chosen, index + 1),
  );
  const hard = random.pick([{ pods: `${2 + random.below(4)}` }, { 'requests.cpu': random.pick(['1', '2', '3']) }]);
  // Files that show no pod which an affinity could mean say nothing about it, so there is always one.
  const objects = [
    ...nodes
      .filter((_, index) => random.chance(0.4) || (index === 0 && (before.affinity || after.affinity)))
      .map((node, index) => bystanderOf(random, node, index, keys)),
    ...(random.chance(0.2)
      ? [{ apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'budget' }, spec: { hard } }]
      : []),
    ...(before.claim || after.claim ? [CLAIM] : []),
  ];
  return { name, nodes, objects, old: kind === 'Job' ? undefined : old, new: next };
}

const CLAIM = {
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name: 'data' },
  spec: { accessModes: ['ReadWriteOncePod'], resources: { requests: { storage: '1Gi' } } },
};

function nodeOf(random, trial, index, keys) {
  const name = `${trial}-${index}`;
  const allocatable = {
    cpu: random.pick(['1', '2', '4']),
    memory: '8Gi',
    pods: random.pick(['3', '110', '110']),
    [GPU]: random.pick(['0', '1', '2']),
  };
  const labels = {
    [keys.trial]: trial,
    [keys.host]: name,
    [keys.zone]: random.chance(0.9) ? random.pick(['a', 'b']) : undefined,
    disk: random.pick(['ssd', 'ssd', 'hdd']),
    generation: random.pick(['1', '3']),
  };
  const taints = random.chance(0.2)
    ? [{ ...TAINT, effect: random.pick(['NoSchedule', 'NoSchedule', 'PreferNoSchedule']) }]
    : [];
  const status = { capacity: allocatable, allocatable, conditions: [{ type: 'Ready', status: 'True' }] };
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels },
    spec: { taints, unschedulable: random.chance(0.05) },
    status,
  };
}

function bystanderOf(random, node, index, keys) {
  const container = {
    name: 'cache',
    image: 'registry.invalid/cache:1',
    resources: { requests: { cpu: random.pick(['100m', '500m']) } },
  };
  const shuns = {
    podAntiAffinity: { [REQUIRED]: [{ topologyKey: keys.host, labelSelector: { matchLabels: { app: 'shop' } } }] },
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: `cache-${index}`, labels: { app: 'cache' } },
    spec: {
      nodeName: node.metadata.name,
      affinity: random.chance(0.1) ? shuns : undefined,
      containers: [{ ...container, ports: random.chance(0.3) ? [{ containerPort: 80, hostPort: 8080 }] : [] }],
    },
  };
}

function traitsOf({ host, zone }, kind) {
  const term = (topologyKey, app, more = {}) => ({ topologyKey, labelSelector: { matchLabels: { app } }, ...more });
  const sameRevision = { matchLabelKeys: [kind === 'Deployment' ? 'pod-template-hash' : 'controller-revision-hash'] };
  const spread = (key, more) => term(key, 'shop', { maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', ...more });
  const pace = (maxSurge, maxUnavailable) => ({ type: 'RollingUpdate', rollingUpdate: { maxSurge, maxUnavailable } });
  const onEveryNode = {
    requests: [{ cpu: '300m' }, { cpu: '600m' }, { cpu: '1' }, { cpu: '1500m' }, { cpu: '100m', [GPU]: '1' }],
    port: [
      { hostPort: 8080 },
      { hostPort: 8080 },
      { hostPort: 8080, protocol: 'UDP' },
      { hostPort: 9090, hostIP: '192.0.2.1' },
      { hostPort: 9090 },
      'host network',
    ],
    selector: [{ disk: 'ssd' }, { disk: 'hdd' }],
    nodeAffinity: [
      { key: 'disk', operator: 'NotIn', values: ['hdd'] },
      { key: 'generation', operator: 'Gt', values: ['2'] },
      { key: zone, operator: 'Exists' },
    ],
    toleration: [
      { operator: 'Exists' },
      TAINT,
      { ...TAINT, value: 'web' },
      { key: TAINT.key, operator: 'Exists', effect: 'NoExecute' },
    ],
    antiAffinity: [term(host, 'shop'), term(host, 'shop'), term(host, 'shop', sameRevision), term(host, 'cache')],
  };
  if (kind === 'DaemonSet') return { ...onEveryNode, strategy: [pace(1, 0), pace('10%', 0), pace(0, 1)] };
  const placed = {
    ...onEveryNode,
    antiAffinity: [...onEveryNode.antiAffinity, term(zone, 'shop')],
    affinity: [term(host, 'cache'), term(zone, 'cache'), term(zone, 'shop'), term(host, 'shop'), undefined, undefined],
    spread: [
      spread(host),
      spread(zone),
      spread(zone, sameRevision),
      spread(zone, { minDomains: 3 }),
      spread(host, { nodeTaintsPolicy: 'Honor' }),
      spread(host, { nodeAffinityPolicy: 'Ignore' }),
      spread(host, { whenUnsatisfiable: 'ScheduleAnyway' }),
    ],
    claim: [true, undefined, undefined, undefined],
  };
  if (kind === 'Job') return placed;
  const replicas = [2, 2, 3, 4];
  if (kind === 'StatefulSet') return { ...placed, replicas };
  return {
    ...placed,
    replicas,
    strategy: [{ type: 'Recreate' }, pace(0, 1), pace(1, 0), pace(1, 1), pace('100%', '50%')],
  };
}

function workloadOf(kind, ownNodes, chosen, version) {
  const {
    requests = { cpu: '100m' },
    port,
    selector,
    nodeAffinity,
    toleration,
    antiAffinity,
    affinity,
    spread,
    claim,
  } = chosen;
  const hostNetwork = port === 'host network';
  const container = {
    name: 'app',
    image: `registry.invalid/shop:${version}`,
    resources: { requests, limits: { [GPU]: requests[GPU] } },
    ports: [{ containerPort: 8080, ...(hostNetwork ? {} : port) }],
  };
  const spec = {
    restartPolicy: kind === 'Job' ? 'Never' : 'Always',
    hostNetwork,
    containers: [container],
    nodeSelector: { ...ownNodes, ...selector },
    tolerations: toleration && [toleration],
    topologySpreadConstraints: spread && [spread],
    volumes: claim && [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
    affinity: {
      nodeAffinity: nodeAffinity && { [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions: [nodeAffinity] }] } },
      podAffinity: affinity && { [REQUIRED]: [affinity] },
      podAntiAffinity: antiAffinity && { [REQUIRED]: [antiAffinity] },
    },
  };
  const labels = { app: 'shop' };
  const template = { metadata: { labels }, spec };
  if (kind === 'Job') return { apiVersion: 'batch/v1', kind, metadata: { name: 'shop' }, spec: { template } };
  const own = {
    Deployment: { replicas: chosen.replicas ?? 1, strategy: chosen.strategy },
    StatefulSet: { replicas: chosen.replicas ?? 1, serviceName: 'shop' },
    DaemonSet: { updateStrategy: chosen.strategy },
  };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: 'shop' },
    spec: { ...own[kind], selector: { matchLabels: labels }, template },
  };
}
