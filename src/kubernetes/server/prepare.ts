import { type JsonObject, asObject, objectsIn } from '../../util/json';
import { valueAt } from '../../util/path';
import { prepareService } from './service';

type Preparation = (object: JsonObject, current: JsonObject | undefined, minor: number) => void;

/** Stands for the id that the server gives a new Job. */
const JOB_ID = 'generated';

/** What the registry and the default admission plugins change between defaulting and validation. */
const PREPARATIONS: Record<string, Preparation> = {
  Service: prepareService,
  Pod: preparePod,
  ServiceAccount: prepareServiceAccount,
  PersistentVolumeClaim: prepareClaim,
  'Job.batch': prepareJob,
};

/** Works in place. `current` is absent when the object is created. */
export function prepare(groupKind: string, object: JsonObject, current: JsonObject | undefined, minor: number): void {
  // Only the status subresource writes the status.
  object.status = current?.status;
  PREPARATIONS[groupKind]?.(object, current, minor);
}

/** The labels by which the server ties a Job's pods to it. */
export function generatedJobLabels(job: JsonObject, minor: number): JsonObject {
  const name = valueAt(job, 'metadata.name');
  const prefixed = { 'batch.kubernetes.io/controller-uid': JOB_ID, 'batch.kubernetes.io/job-name': name };
  return { 'controller-uid': JOB_ID, 'job-name': name, ...(minor >= 27 ? prefixed : {}) };
}

function prepareJob(job: JsonObject, current: JsonObject | undefined, minor: number): void {
  const spec = asObject(job.spec);
  if (current || spec.manualSelector) return;
  const metadata = asObject(valueAt(spec, 'template.metadata'));
  metadata.labels = { ...generatedJobLabels(job, minor), ...asObject(metadata.labels) };
  const selector = asObject((spec.selector ??= {}));
  const idLabel = minor >= 27 ? 'batch.kubernetes.io/controller-uid' : 'controller-uid';
  selector.matchLabels = { [idLabel]: JOB_ID, ...asObject(selector.matchLabels) };
}

function prepareServiceAccount(account: JsonObject): void {
  account.secrets &&= objectsIn(account.secrets).map(({ name }) => ({ name }));
}

function preparePod(pod: JsonObject, current: JsonObject | undefined): void {
  const spec = asObject(pod.spec);
  const old = asObject(current?.spec);
  spec.priority ??= old.priority;
  spec.preemptionPolicy ??= current ? old.preemptionPolicy : 'PreemptLowerPriority';
  const tolerations = objectsIn(spec.tolerations);
  const added = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable']
    .filter(
      (key) =>
        !tolerations.some((given) => (given.key ?? key) === key && (given.effect ?? 'NoExecute') === 'NoExecute'),
    )
    .map((key) => ({ key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 }));
  spec.tolerations = [...tolerations, ...added];
}

/** `dataSource` and `dataSourceRef` are kept in step, and a `dataSource` of an unknown kind is ignored. */
function prepareClaim(claim: JsonObject, current: JsonObject | undefined): void {
  const spec = asObject(claim.spec);
  const { kind, apiGroup } = asObject(spec.dataSource);
  const isKnown = apiGroup ? kind === 'VolumeSnapshot' : kind === 'PersistentVolumeClaim';
  if (valueAt(spec, 'dataSourceRef.namespace') && !valueAt(current, 'spec.dataSourceRef')) delete spec.dataSourceRef;
  if (!spec.dataSourceRef && !isKnown) delete spec.dataSource;
  spec.dataSource ??= spec.dataSourceRef;
  spec.dataSourceRef ??= spec.dataSource;
}
