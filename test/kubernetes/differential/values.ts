const WORDS = ['shop', 'web', 'config', 'main', 'other', 'other', 'Not Valid!', ''];
const RESOURCES = ['cpu', 'memory', 'storage', 'ephemeral-storage', 'example.com/gpu', 'pods', 'gpu'];

/** Values that are likely in a field, valid and not, by a pattern for its name. */
const TEXTS = [
  [/^image$/, ['shop:2', 'shop', 'shop:latest', '']],
  [/^(mountP|devicePath|subP|p)ath/, ['/data', '/config', 'data', '../up', '/a//b', '']],
  [/^fieldPath$/, ['metadata.name', 'status.podIP', 'metadata.labels', "metadata.labels['app']", 'spec.image']],
  [/^resource$/, ['limits.cpu', 'requests.memory', 'cpu']],
  [/^operator$/, ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Equal']],
  [/^kind$/, ['Role', 'ClusterRole', 'ServiceAccount', 'User', 'PersistentVolumeClaim', 'Deployment', 'Basket']],
  [/^apiGroups?$/, ['', 'apps', 'rbac.authorization.k8s.io', '*']],
  [/^(apiVersions?|admissionReviewVersions)$/, ['v1', 'apps/v1', 'v1beta1', '*']],
  [
    /^type$/,
    ['Resource', 'Pods', 'Percent', 'Value', 'AverageValue', 'Container', 'Pod', 'Opaque', 'kubernetes.io/basic-auth'],
  ],
  [/^clusterIPs?$/, ['None', 'None', '10.96.0.77', '', 'auto']],
  [/^(ip|externalIPs|nameservers|addresses|hostIP|loadBalancerIP)$/, ['192.0.2.7', '2001:db8::1', 'gateway']],
  [/^(cidr|except|loadBalancerSourceRanges)$/, ['192.0.2.0/24', '192.0.2.0/28', '198.51.100.0/24', '192.0.2.1']],
  [
    /^(hosts?|externalName|searches|driver|driverName)$/,
    ['a.example.invalid', '*.example.invalid', 'A_B', '192.0.2.1'],
  ],
  [/^url$/, ['https://check.example.invalid/', 'http://check.example.invalid/']],
  [/^(controller|provisioner|loadBalancerClass|managedBy|finalizers)$/, ['example.com/a', 'example.com/b', 'plain']],
  [/^schedule$/, ['*/5 * * * *', '@daily', '0 0 * * mon-fri', '0 0 * * 7', '* * * *', 'TZ=UTC 0 0 * * *']],
  [/^timeZone$/, ['Europe/Paris', 'UTC', 'Mars/Base']],
  [/^scope$/, ['Cluster', 'Namespaced', 'Namespace', '*']],
  [/^restartPolicy$/, ['Always', 'NotRequired', 'Never']],
  [/^(whenDeleted|whenScaled)$/, ['Retain', 'Delete', 'Keep']],
  [/^resourceName$/, ['cpu', 'memory']],
  [/^fsGroupPolicy$/, ['File', 'None', 'Always']],
  [/^volumeLifecycleModes$/, ['Persistent', 'Ephemeral']],
  [/xpression$/, ['true', 'false', '']],
];

const SCALARS = {
  boolean: [true, false],
  int32: [0, 1, 1, 2, 3, 80, 443, 1000, -1, 70000],
  int64: [0, 1, 30, 1000, 3600, -1],
  number: [0, 1.5],
  bytes: ['YQ==', 'Yg==', '', 'not base64'],
  time: ['2030-01-01T00:00:00.000000Z', 'soon'],
  quantity: ['1Gi', '1024Mi', '2Gi', '500Mi', '100m', 0.1, '1', 2, '0', '-1', '1GB'],
  intOrString: [0, 1, 80, 8080, 'http', '25%', '0%', '150%', '80', 70000],
};

/** Fields that only the server writes, and what `crd` judges. */
export function isEditable(shape, name) {
  if (shape.name === 'meta.ObjectMeta') return ['labels', 'annotations', 'name'].includes(name);
  if (shape.name === 'apiextensions.CustomResourceDefinitionSpec')
    return !['versions', 'preserveUnknownFields'].includes(name);
  return name !== 'status';
}

export function keyFor(name, random) {
  const isResourceList =
    /^(requests|limits|hard|capacity|overhead|podFixed|max|min|default|defaultRequest|maxLimitRequestRatio)$/.test(
      name,
    );
  return random.pick(isResourceList ? RESOURCES : ['app', 'tier', 'mode', 'token', 'example.com/team', 'not valid']);
}

/** A value of the right type for a field, which may or may not be valid. */
export function valueFor(shape, name, random) {
  if (shape.is === 'list')
    return Array.from({ length: random.pick([1, 1, 1, 2]) }, () => valueFor(shape.item, name, random));
  if (shape.is === 'map') return { [keyFor(name, random)]: valueFor(shape.item, '', random) };
  if (shape.is === 'struct') return structFor(shape, random);
  if (shape.is === 'any') return {};
  if (shape.values && random.chance(0.9)) return random.pick(shape.values);
  // A dry run does not hold node ports against their range.
  if (/[nN]odePort$/.test(name)) return random.pick([0, 30001, 30002]);
  if (shape.type !== 'string') return random.pick(SCALARS[shape.type]);
  return random.pick(TEXTS.find(([pattern]) => pattern.test(name))?.[1] ?? WORDS);
}

function structFor(shape, random) {
  const fields = [...shape.fields()].filter(([name]) => isEditable(shape, name));
  const isLikely = (name, { plain }) => ['name', 'image', 'port'].includes(name) || (plain && fields.length < 5);
  const chosen = fields.filter(([name, field]) =>
    random.chance(isLikely(name, field) ? 0.9 : 1.3 / (fields.length + 1)),
  );
  return Object.fromEntries(chosen.map(([name, field]) => [name, valueFor(field.shape, name, random)]));
}
