import { asArray } from '../../util/json';
import { requirementsOf } from '../label-selector';
import {
  type Check,
  type Checks,
  all,
  apartFrom,
  before,
  ensure,
  field,
  fields,
  forbidden,
  required,
  since,
  unlessIs,
  when,
  whenIs,
  whenSet,
  within,
  withoutGate,
} from './checks';
import {
  atMostEntries,
  between,
  dnsLabel,
  dnsSubdomain,
  labelValue,
  oneOf,
  positive,
  qualifiedName,
  text,
} from './formats';

const COMPARISONS = ['Lt', 'Gt'];

const weight = all(required('weight'), field('weight', between(1, 100)));

const matchesOtherKeys: Check = (site) => {
  const selected = requirementsOf(site.value.labelSelector).map(({ key }) => key);
  return field(
    'matchLabelKeys.*',
    text((key) => (selected.includes(key) ? 'is in labelSelector too' : undefined)),
  )(site);
};

/** Where a pod may run. */
export const schedulingChecks: Checks = {
  'core.Toleration': [
    field('key', qualifiedName),
    when(
      'without a key',
      ({ key }) => !key,
      ensure('operator', 'must be Exists', ({ operator }) => operator === 'Exists'),
    ),
    field('operator', oneOf('Equal', 'Exists', ...COMPARISONS)),
    withoutGate(
      'TaintTolerationComparisonOperators',
      ensure('operator', 'must be Equal or Exists', ({ operator }) => !COMPARISONS.some((each) => each === operator)),
    ),
    whenIs('operator', 'Exists', forbidden('value')),
    unlessIs('operator', 'Exists', field('value', labelValue)),
    unlessIs('effect', 'NoExecute', forbidden('tolerationSeconds')),
  ],
  'core.TopologySpreadConstraint': [
    required('maxSkew', 'topologyKey', 'whenUnsatisfiable'),
    fields(['maxSkew', 'minDomains'], positive),
    unlessIs('whenUnsatisfiable', 'DoNotSchedule', forbidden('minDomains')),
    whenSet('matchLabelKeys', required('labelSelector')),
    field('matchLabelKeys.*', qualifiedName),
    before(34, matchesOtherKeys),
  ],
  'core.NodeSelector': [required('nodeSelectorTerms')],
  'core.NodeSelectorTerm': [
    within(
      'matchExpressions.*',
      required('key', 'operator'),
      field('key', qualifiedName),
      whenIs('operator', ['In', 'NotIn'], required('values')),
      whenIs('operator', ['Exists', 'DoesNotExist'], forbidden('values')),
      whenIs(
        'operator',
        ['Gt', 'Lt'],
        ensure('values', 'must have one entry', ({ values }) => asArray(values).length === 1),
      ),
    ),
    within(
      'matchFields.*',
      required('key', 'operator', 'values'),
      field('key', oneOf('metadata.name')),
      field('operator', oneOf('In', 'NotIn')),
      field('values', atMostEntries(1)),
      field('values.*', dnsSubdomain),
    ),
  ],
  'core.NodeAffinity': [
    since(
      33,
      field(
        'requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.*.matchExpressions.*.values.*',
        labelValue,
      ),
    ),
  ],
  'core.PreferredSchedulingTerm': [weight],
  'core.WeightedPodAffinityTerm': [weight],
  'core.PodAffinityTerm': [
    required('topologyKey'),
    fields(['topologyKey', 'matchLabelKeys.*', 'mismatchLabelKeys.*'], qualifiedName),
    field('namespaces.*', dnsLabel),
    apartFrom('matchLabelKeys.*', 'mismatchLabelKeys.*'),
    whenSet('matchLabelKeys', required('labelSelector')),
    whenSet('mismatchLabelKeys', required('labelSelector')),
  ],
};
