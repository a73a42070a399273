import { type JsonObject, asArray, asObject, asString, sameJson } from '../../util/json';
import { valueAt } from '../../util/path';
import { meetsAll, requirementsOf } from '../label-selector';
import { generatedJobLabels } from '../server/prepare';
import {
  type Check,
  type Checks,
  type Site,
  type Test,
  atLeastOne,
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
import { between, dnsLabel, domainPrefixed, matching, nonNegative, oneOf, qualifiedName } from './formats';
import { containerNamesOf } from './pods';
import { cronSchedule, timeZone } from './schedule';
import { TEMPLATE_LABELS, selectsItsPods } from './workloads';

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

const withinCompletions: Check = (site) =>
  fields(
    ['maxFailedIndexes', 'successPolicy.rules.*.succeededCount'],
    between(0, Number(site.value.completions ?? Infinity)),
  )(site);

const exitCodesNameContainers: Check = (site) =>
  field(
    'podFailurePolicy.rules.*.onExitCodes.containerName',
    oneOf(...containerNamesOf(valueAt(site.value, 'template.spec'))),
  )(site);

const ascending: Test = (list) =>
  asArray(list).every((code, index, codes) => index === 0 || Number(codes[index - 1]) < Number(code))
    ? undefined
    : 'must be in ascending order, with none repeated';

/** The pods of an indexed Job get its name and their index as their host name. */
const namesItsHosts = ensure(
  'metadata.name',
  'must make a DNS label with the highest index after it',
  (job, { minor }) => {
    const completions = Number(valueAt(job, 'spec.completions') ?? 0);
    const name = asString(valueAt(job, 'metadata.name'));
    return !name || completions < 1 || !dnsLabel(`${name}-${completions - 1}`, minor);
  },
);

export const jobChecks: Checks = {
  'batch.Job': [
    whenIs('spec.completionMode', 'Indexed', onCreate(namesItsHosts)),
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
    field('backoffLimitPerIndex', nonNegative),
    withinCompletions,
    exitCodesNameContainers,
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
  'batch.SuccessPolicyRule': [
    field('succeededIndexes', matching(/^(?:\d+(?:-\d+)?(?:,\d+(?:-\d+)?)*)?$/, 'list indexes, such as 1,3-5')),
    atLeastOne('succeededIndexes', 'succeededCount'),
  ],
  'batch.PodFailurePolicyRule': [required('action'), exactlyOne('onExitCodes', 'onPodConditions')],
  'batch.PodFailurePolicyOnExitCodesRequirement': [
    required('operator', 'values'),
    field('values', ascending),
    whenIs(
      'operator',
      'In',
      field('values.*', (code) => (code === 0 ? 'cannot be 0' : undefined)),
    ),
  ],
  'batch.PodFailurePolicyOnPodConditionsPattern': [
    required('type', 'status'),
    field('type', qualifiedName),
    field('status', oneOf('True', 'False', 'Unknown')),
  ],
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
};
