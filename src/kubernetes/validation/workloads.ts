import { type Json, asObject, asString } from '../../util/json';
import { valueAt } from '../../util/path';
import { meetsAll, requirementsOf } from '../label-selector';
import {
  type Checks,
  all,
  atMostOne,
  ensure,
  field,
  fields,
  forbidden,
  onCreate,
  required,
  since,
  when,
  whenIs,
  within,
} from './checks';
import { atMostAll, countOrPercent, dnsLabel, nonNegative, oneOf } from './formats';

export const TEMPLATE_LABELS = 'template.metadata.labels';

const counts = fields(['replicas', 'minReadySeconds'], nonNegative);
const runsForever = all(
  field('template.spec.restartPolicy', oneOf('Always')),
  forbidden('template.spec.activeDeadlineSeconds'),
);
export const selectsItsPods = ensure(TEMPLATE_LABELS, 'must match the selector', (spec) =>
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

  'policy.PodDisruptionBudgetSpec': [
    atMostOne('minAvailable', 'maxUnavailable'),
    fields(['minAvailable', 'maxUnavailable'], countOrPercent, atMostAll),
  ],
};
