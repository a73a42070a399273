import { objectsIn } from '../../util/json';
import {
  type Check,
  type Checks,
  all,
  atLeastOne,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  required,
  since,
  unlessIs,
  whenIs,
  withGate,
  within,
  withoutGate,
} from './checks';
import { containerResource } from './containers';
import { between, dnsLabel, matching, nonNegative, oneOf, pathSegment, positive, positiveQuantity } from './formats';

const metric = (source: string, type: string): Check =>
  all(whenIs('type', type, required(source)), unlessIs('type', type, forbidden(source)));

const replicaBounds = [
  since(
    34,
    within(
      'scaleTargetRef',
      unlessIs(
        'kind',
        'ReplicationController',
        required('apiVersion'),
        field('apiVersion', matching(/^[^/]+\/[^/]*$/, 'name an API group and a version')),
      ),
    ),
  ),
  required('maxReplicas'),
  field('maxReplicas', positive),
  withoutGate('HPAScaleToZero', field('minReplicas', positive)),
  withGate(
    'HPAScaleToZero',
    field('minReplicas', nonNegative),
    ensure(
      'metrics',
      'needs an Object or External metric when minReplicas is 0',
      ({ minReplicas, metrics }) =>
        minReplicas !== 0 || objectsIn(metrics).some(({ type }) => type === 'Object' || type === 'External'),
    ),
  ),
  ensure(
    'maxReplicas',
    'must not be below minReplicas',
    (spec) => Number(spec.maxReplicas ?? Infinity) >= Number(spec.minReplicas),
  ),
];
const objectReference = [required('kind', 'name'), fields(['kind', 'name'], pathSegment)];
const utilizationOrAverage = within('target', exactlyOne('averageUtilization', 'averageValue'));

export const autoscalingChecks: Checks = {
  'autoscaling.HorizontalPodAutoscalerSpec': [...replicaBounds, field('targetCPUUtilizationPercentage', positive)],
  'autoscaling.CrossVersionObjectReference': objectReference,
  'autoscaling.v2.HorizontalPodAutoscalerSpec': replicaBounds,
  'autoscaling.v2.CrossVersionObjectReference': objectReference,
  'autoscaling.v2.MetricSpec': [
    required('type'),
    field('type', oneOf('Resource', 'ContainerResource', 'Pods', 'Object', 'External')),
    metric('resource', 'Resource'),
    metric('containerResource', 'ContainerResource'),
    metric('pods', 'Pods'),
    metric('object', 'Object'),
    metric('external', 'External'),
  ],
  'autoscaling.v2.MetricIdentifier': [required('name'), field('name', pathSegment)],
  'autoscaling.v2.MetricTarget': [
    required('type'),
    field('type', oneOf('Utilization', 'Value', 'AverageValue')),
    fields(['value', 'averageValue'], positiveQuantity),
    field('averageUtilization', positive),
  ],
  'autoscaling.v2.ResourceMetricSource': [required('name'), utilizationOrAverage],
  'autoscaling.v2.ContainerResourceMetricSource': [
    required('name', 'container'),
    field('container', dnsLabel),
    field('name', containerResource),
    utilizationOrAverage,
  ],
  'autoscaling.v2.PodsMetricSource': [required('target.averageValue')],
  'autoscaling.v2.ObjectMetricSource': [within('target', atLeastOne('value', 'averageValue'))],
  'autoscaling.v2.ExternalMetricSource': [within('target', exactlyOne('value', 'averageValue'))],
  'autoscaling.v2.HPAScalingRules': [
    field('stabilizationWindowSeconds', between(0, 3600)),
    field('selectPolicy', oneOf('Max', 'Min', 'Disabled')),
  ],
  'autoscaling.v2.HPAScalingPolicy': [
    required('type', 'value', 'periodSeconds'),
    field('type', oneOf('Pods', 'Percent')),
    field('value', positive),
    field('periodSeconds', between(1, 1800)),
  ],
};
