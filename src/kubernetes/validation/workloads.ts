import { type Json, type JsonObject, asObject, asString, sameJson } from '../../model/json';
import { valueAt } from '../../model/path';
import { meetsAll, requirementsOf } from '../label-selector';
import { generatedJobLabels } from '../server/prepare';
import {
  type Check,
  type Checks,
  type Site,
  all,
  atLeastOne,
  atMostOne,
  ensure,
  exactlyOne,
  field,
  fields,
  forbidden,
  onCreate,
  required,
  since,
  unlessIs,
  when,
  whenIs,
  whenSet,
  within,
} from './checks';
import {
  atMostAll,
  between,
  countOrPercent,
  dnsLabel,
  domainPrefixed,
  matching,
  nonNegative,
  oneOf,
  pathSegment,
  positive,
  positiveQuantity,
} from './formats';
import { cronSchedule, timeZone } from './schedule';

const TEMPLATE_LABELS = 'template.metadata.labels';

const counts = fields(['replicas', 'minReadySeconds'], nonNegative);
const runsForever = all(
  field('template.spec.restartPolicy', oneOf('Always')),
  forbidden('template.spec.activeDeadlineSeconds'),
);
const selectsItsPods = ensure(TEMPLATE_LABELS, 'must match the selector', (spec) =>
  meetsAll(asObject(valueAt(spec, TEMPLATE_LABELS)), requirementsOf(spec.selector)),
);
const controller = all(
  counts,
  runsForever,
  required('selector'),
  field('selector', (selector) => (Object.keys(asObject(selector)).length > 0 ? undefined : 'must not be empty')),
  selectsItsPods,
);

const isZero = (amount: Json | undefined): boolean => amount === 0 || /^0+%$/.test(asString(amount) ?? '');
const rollingAmounts = all(
  fields(['maxSurge', 'maxUnavailable'], countOrPercent),
  field('maxUnavailable', atMostAll),
  ensure(
    'maxUnavailable',
    'cannot be 0 while maxSurge is 0',
    (update) => !isZero(update.maxSurge) || !isZero(update.maxUnavailable),
  ),
);

/** Without `manualSelector`, the server makes the selector and the labels that it selects. */
function hasGeneratedSelector(spec: JsonObject, { root, minor }: Site): boolean {
  const generated = generatedJobLabels(root, minor);
  const podLabels = asObject(valueAt(spec, TEMPLATE_LABELS));
  const keepsLabels = Object.entries(generated).every(
    ([key, value]) => value === undefined || sameJson(podLabels[key], value),
  );
  return keepsLabels && meetsAll(generated, requirementsOf(spec.selector));
}

const namesZone = (cronJob: JsonObject | undefined): boolean =>
  /TZ/.test(asString(valueAt(cronJob, 'spec.schedule')) ?? '');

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
  fields(['minReplicas', 'maxReplicas'], positive),
  ensure(
    'maxReplicas',
    'must not be below minReplicas',
    (spec) => Number(spec.maxReplicas ?? Infinity) >= Number(spec.minReplicas),
  ),
];
const objectReference = [required('kind', 'name'), fields(['kind', 'name'], pathSegment)];
const utilizationOrAverage = within('target', exactlyOne('averageUtilization', 'averageValue'));

export const workloadChecks: Checks = {
  'apps.DeploymentSpec': [
    controller,
    field('revisionHistoryLimit', nonNegative),
    ensure(
      'progressDeadlineSeconds',
      'must be above minReadySeconds',
      (spec) => Number(spec.progressDeadlineSeconds) > Number(spec.minReadySeconds ?? 0),
    ),
  ],
  'apps.DeploymentStrategy': [whenIs('type', 'Recreate', forbidden('rollingUpdate'))],
  'apps.RollingUpdateDeployment': [rollingAmounts],
  'apps.ReplicaSetSpec': [controller],
  'apps.DaemonSetSpec': [controller, field('revisionHistoryLimit', nonNegative)],
  'apps.DaemonSetUpdateStrategy': [
    when(
      '',
      ({ type }) => type === 'RollingUpdate',
      within(
        'rollingUpdate',
        rollingAmounts,
        field('maxSurge', atMostAll),
        ensure(
          'maxSurge',
          'must be 0 unless maxUnavailable is 0',
          (update) => isZero(update.maxSurge) || isZero(update.maxUnavailable),
        ),
      ),
    ),
  ],
  'apps.StatefulSetSpec': [
    controller,
    field('ordinals.start', nonNegative),
    within('volumeClaimTemplates.*.metadata', required('name'), field('name', dnsLabel)),
    since(33, onCreate(field('serviceName', dnsLabel))),
  ],
  'apps.StatefulSetUpdateStrategy': [
    whenIs('type', 'OnDelete', forbidden('rollingUpdate')),
    field('rollingUpdate.partition', nonNegative),
  ],
  'apps.StatefulSetPersistentVolumeClaimRetentionPolicy': [
    fields(['whenDeleted', 'whenScaled'], oneOf('Retain', 'Delete')),
  ],
  'core.ReplicationControllerSpec': [
    counts,
    runsForever,
    required('selector', 'template'),
    ensure(TEMPLATE_LABELS, 'must match the selector', (spec) =>
      meetsAll(asObject(valueAt(spec, TEMPLATE_LABELS)), requirementsOf({ matchLabels: spec.selector })),
    ),
  ],

  'batch.Job': [
    within(
      'spec',
      whenIs('manualSelector', true, required('selector')),
      selectsItsPods,
      unlessIs(
        'manualSelector',
        true,
        onCreate(
          ensure(
            'selector',
            'and the job-name and controller-uid labels must be left to the server',
            hasGeneratedSelector,
          ),
        ),
      ),
    ),
  ],
  'batch.JobSpec': [
    fields(
      ['parallelism', 'completions', 'activeDeadlineSeconds', 'backoffLimit', 'ttlSecondsAfterFinished'],
      nonNegative,
    ),
    fields(['backoffLimitPerIndex', 'maxFailedIndexes'], nonNegative),
    field('template.spec.restartPolicy', oneOf('OnFailure', 'Never')),
    field('managedBy', domainPrefixed),
    field('completionMode', oneOf('NonIndexed', 'Indexed')),
    whenIs('completionMode', 'Indexed', required('completions'), field('parallelism', between(0, 100_000))),
    unlessIs('completionMode', 'Indexed', forbidden('backoffLimitPerIndex', 'maxFailedIndexes', 'successPolicy')),
    whenSet('maxFailedIndexes', required('backoffLimitPerIndex')),
    when(
      'without backoffLimitPerIndex',
      (spec) => spec.backoffLimitPerIndex === undefined,
      field('podFailurePolicy.rules.*.action', oneOf('FailJob', 'Ignore', 'Count')),
    ),
    whenSet(
      'podFailurePolicy',
      field('template.spec.restartPolicy', oneOf('Never')),
      field('podReplacementPolicy', oneOf('Failed')),
    ),
  ],
  'batch.SuccessPolicy': [required('rules')],
  'batch.PodFailurePolicyRule': [required('action'), exactlyOne('onExitCodes', 'onPodConditions')],
  'batch.PodFailurePolicyOnExitCodesRequirement': [required('operator', 'values')],
  'batch.CronJobSpec': [
    required('schedule'),
    field('schedule', cronSchedule),
    since(
      29,
      when(
        '',
        (_, { current }) => !namesZone(current),
        field('schedule', matching(/^(?!.*TZ)/, 'not name a time zone; timeZone does that')),
      ),
    ),
    since(25, field('timeZone', timeZone)),
    fields(['startingDeadlineSeconds', 'successfulJobsHistoryLimit', 'failedJobsHistoryLimit'], nonNegative),
    forbidden('jobTemplate.spec.selector'),
    field('jobTemplate.spec.manualSelector', (manual) => (manual ? 'cannot be true' : undefined)),
  ],

  'policy.PodDisruptionBudgetSpec': [
    atMostOne('minAvailable', 'maxUnavailable'),
    fields(['minAvailable', 'maxUnavailable'], countOrPercent, atMostAll),
  ],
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
