import { type Json, asObject, asString, isObject, stringsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { parseQuantity } from '../quantity';
import {
  type Check,
  type Checks,
  type Fault,
  type Site,
  distinct,
  ensure,
  field,
  fields,
  forbidden,
  keysOf,
  onCreate,
  required,
  select,
  unlessIs,
  when,
  whenIs,
  within,
} from './checks';
import { containerResource, isExtended, resourceAmounts, wholeAmounts } from './containers';
import {
  between,
  dataKey,
  dnsLabel,
  matching,
  nonNegative,
  nonNegativeQuantity,
  oneOf,
  positive,
  qualifiedName,
  text,
  wordSince,
} from './formats';
import { labels } from './metadata';

const DATA_LIMIT = 1024 * 1024;

/** Quantities are read in thousandths. */
const ONE = 1000n;

function bytesIn(map: Json | undefined, encoding: 'utf8' | 'base64'): number {
  return Object.values(asObject(map)).reduce<number>(
    (sum, item) => sum + Buffer.byteLength(asString(item) ?? '', encoding),
    0,
  );
}

function secretOfType(type: string, ...keys: string[]): Check {
  return whenIs(
    'type',
    type,
    ...keys.map((key) => ensure('data', `needs the key ${key}`, ({ data }) => valueAt(data, [key]) !== undefined)),
  );
}

function dockerSecret(type: string, key: string): Check {
  return whenIs(
    'type',
    type,
    ensure('data', `needs a JSON object under ${key}`, ({ data }) => holdsJsonObject(valueAt(data, [key]))),
  );
}

function holdsJsonObject(encoded: Json | undefined): boolean {
  try {
    const parsed: unknown = JSON.parse(Buffer.from(asString(encoded) ?? '', 'base64').toString());
    return parsed === null || isObject(parsed);
  } catch {
    return false;
  }
}

const QUOTA_RESOURCE =
  /^(?:(?:requests\.|limits\.)?(?:cpu|memory|ephemeral-storage)|requests\.storage|(?:requests\.)?hugepages-.+|pods|resourcequotas|services(?:\.nodeports|\.loadbalancers)?|replicationcontrollers|secrets|configmaps|persistentvolumeclaims)$/;

const quotaResource = text((name, minor) =>
  name.includes('/')
    ? qualifiedName(name, minor)
    : matching(QUOTA_RESOURCE, 'be a standard resource, or have a domain')(name, minor),
);

const isCounted = (name: string): boolean =>
  (QUOTA_RESOURCE.test(name) && !/cpu|memory|storage|hugepages/.test(name)) ||
  (isExtended(name) && !name.startsWith('requests.') && !name.includes('.k8s.io/'));

const excludeEachOther = (a: string, b: string): Check =>
  ensure(
    'scopes',
    `cannot have both ${a} and ${b}`,
    ({ scopes }) => ![a, b].every((scope) => stringsIn(scopes).includes(scope)),
  );

const POD_COMPUTE = /^(?:pods|(?:requests\.|limits\.)?(?:cpu|memory))$/;

/** The standard resources that a scope can count, where that is not POD_COMPUTE. */
const SCOPE_RESOURCES = new Map([
  ['BestEffort', /^pods$/],
  ['VolumeAttributesClass', /^(?:persistentvolumeclaims|requests\.storage)$/],
]);

function* scopesCoverResources({ value }: Site): Generator<Fault> {
  const standard = Object.keys(asObject(value.hard)).filter((name) => QUOTA_RESOURCE.test(name));
  for (const [at, scope] of [
    ...select(value, 'scopes.*'),
    ...select(value, 'scopeSelector.matchExpressions.*.scopeName'),
  ]) {
    const counted = SCOPE_RESOURCES.get(asString(scope) ?? '') ?? POD_COMPUTE;
    const stray = standard.find((name) => !counted.test(name));
    if (stray) yield { at, says: `does not apply to ${stray}` };
  }
}

/** In a limit range, each of these is at most the next. */
const LIMIT_ORDER = ['min', 'defaultRequest', 'default', 'max'];
const LIMIT_MAPS = [...LIMIT_ORDER, 'maxLimitRequestRatio'];
const standardOrQualified = text((name, minor) => (name === 'storage' ? undefined : quotaResource(name, minor)));

function* limitsAreOrdered({ value }: Site): Generator<Fault> {
  for (const [index, lower] of LIMIT_ORDER.entries()) {
    for (const [at, amount] of select(value, `${lower}.*`)) {
      const exceeded = LIMIT_ORDER.slice(index + 1).find((upper) => {
        const bound = parseQuantity(valueAt(value, [upper, ...at.slice(1)]));
        return bound !== undefined && (parseQuantity(amount) ?? 0n) > bound;
      });
      if (exceeded) yield { at, says: `is above ${exceeded}` };
    }
  }
}

function* ratiosAreReachable({ value }: Site): Generator<Fault> {
  for (const [at, written] of select(value, 'maxLimitRequestRatio.*')) {
    const ratio = parseQuantity(written) ?? ONE;
    const [min, max] = ['min', 'max'].map((bound) => parseQuantity(valueAt(value, [bound, ...at.slice(1)])));
    if (ratio < ONE) yield { at, says: 'must be at least 1' };
    else if (min && max && min > 0n && ratio * min > max * ONE) yield { at, says: 'is above max divided by min' };
  }
}

const isSystemClass = (name: Json | undefined): boolean =>
  /^system-(?:cluster|node)-critical$/.test(asString(name) ?? '');

export const configurationChecks: Checks = {
  'core.ConfigMap': [
    keysOf('data', dataKey),
    keysOf('binaryData', dataKey),
    (site) =>
      keysOf(
        'binaryData',
        text((key) => (valueAt(site.value, ['data', key]) === undefined ? undefined : 'is in data too')),
      )(site),
    ensure(
      'data',
      'may hold at most 1 MiB',
      (map) => bytesIn(map.data, 'utf8') + bytesIn(map.binaryData, 'base64') <= DATA_LIMIT,
    ),
  ],
  'core.Secret': [
    keysOf('data', dataKey),
    ensure('data', 'may hold at most 1 MiB', ({ data }) => bytesIn(data, 'base64') <= DATA_LIMIT),
    secretOfType('kubernetes.io/tls', 'tls.crt', 'tls.key'),
    secretOfType('kubernetes.io/ssh-auth', 'ssh-privatekey'),
    dockerSecret('kubernetes.io/dockerconfigjson', '.dockerconfigjson'),
    dockerSecret('kubernetes.io/dockercfg', '.dockercfg'),
    whenIs(
      'type',
      'kubernetes.io/basic-auth',
      ensure(
        'data',
        'needs the key username or password',
        ({ data }) => (asObject(data).username ?? asObject(data).password) !== undefined,
      ),
    ),
    whenIs(
      'type',
      'kubernetes.io/service-account-token',
      ensure('metadata.annotations', 'needs kubernetes.io/service-account.name', (secret) =>
        Boolean(valueAt(secret, ['metadata', 'annotations', 'kubernetes.io/service-account.name'])),
      ),
    ),
  ],
  'core.ResourceQuotaSpec': [
    keysOf('hard', quotaResource),
    field('hard.*', nonNegativeQuantity),
    wholeAmounts('hard', isCounted),
    excludeEachOther('Terminating', 'NotTerminating'),
    scopesCoverResources,
    fields(['scopes.*', 'scopeSelector.matchExpressions.*.scopeName'], wordSince(33, 'VolumeAttributesClass')),
    excludeEachOther('BestEffort', 'NotBestEffort'),
  ],
  'core.ScopedResourceSelectorRequirement': [
    required('scopeName', 'operator'),
    whenIs('operator', ['In', 'NotIn'], required('values')),
    whenIs('operator', ['Exists', 'DoesNotExist'], forbidden('values')),
    whenIs(
      'scopeName',
      ['Terminating', 'NotTerminating', 'BestEffort', 'NotBestEffort', 'CrossNamespacePodAffinity'],
      field('operator', oneOf('Exists')),
    ),
  ],
  'core.NamespaceSpec': [onCreate(field('finalizers.*', qualifiedName, matching(/^kubernetes$|\//, 'have a domain')))],
  'core.LimitRangeSpec': [distinct('limits.*.type')],
  'core.LimitRangeItem': [
    required('type'),
    field(
      'type',
      matching(/^(?:Pod|Container|PersistentVolumeClaim|.+\/.+)$/, 'be Pod, Container or PersistentVolumeClaim'),
    ),
    whenIs('type', 'Pod', forbidden('default', 'defaultRequest')),
    whenIs('type', ['Pod', 'Container'], ...LIMIT_MAPS.map((name) => keysOf(name, containerResource))),
    unlessIs('type', ['Pod', 'Container'], ...LIMIT_MAPS.map((name) => keysOf(name, standardOrQualified))),
    whenIs(
      'type',
      'PersistentVolumeClaim',
      ensure(
        '',
        'needs a min or max for storage',
        (item) => (valueAt(item, 'min.storage') ?? valueAt(item, 'max.storage')) !== undefined,
      ),
    ),
    limitsAreOrdered,
    ratiosAreReachable,
  ],
  'scheduling.PriorityClass': [
    when(
      '',
      (priorityClass) => !isSystemClass(valueAt(priorityClass, 'metadata.name')),
      field('metadata.name', matching(/^(?!system-)/, 'not start with system-')),
      field('value', between(-(2 ** 31), 1_000_000_000)),
    ),
  ],
  'node.RuntimeClass': [
    required('handler'),
    field('handler', dnsLabel),
    labels('scheduling.nodeSelector'),
    within('overhead', resourceAmounts('podFixed')),
  ],
  'coordination.LeaseSpec': [field('leaseDurationSeconds', positive), field('leaseTransitions', nonNegative)],
};
