import { BOUND_VOLUME } from '../../../src/kubernetes/engine/apply';
import { decode } from '../../../src/kubernetes/schema/decode';
import { differences, formatPath, valueAt } from '../../../src/util/path';

/** Refusals that depend on a cluster's settings or its other objects, which the model does not claim to know. */
const CLUSTER_BOUND =
  /failed to allocate|already allocated|not configured|no PriorityClass|RuntimeClass .*(not found|rejected)|pod rejected|must not be provided in pod spec|already marked as default/i;

/** What the server allocates or stamps, and an autoscaler's defaults, which decide nothing. */
const UNPREDICTABLE =
  /^(metadata\.(?!labels|annotations)|status)|clusterIP|ipFamil|odePort|controller-uid|spec\.(finalizers|priority|metrics|behavior|targetCPU)|metadata\.(labels|annotations)/;

/** `agrees`, or the way in which a prediction departs from what happened. `stored` is absent after a refusal. */
export function verdictOn(outcome, answer, shape) {
  const { stored } = answer;
  const { refusals, before } = outcome;
  // The rule does not report this one: only a cluster knows which volume a claim is bound to.
  const isDoubt = refusals.length > 0 && refusals.every(({ path }) => valueAt(before, path) === BOUND_VOLUME);
  if (stored && isDoubt) return { verdict: 'depends on the cluster' };
  if (!stored || refusals.length > 0) {
    return verdictOnRefusal(
      refusals.map(({ path, says }) => `${formatPath(path)} ${says}`),
      answer,
    );
  }
  const actual = decode(stored, shape).object;
  const predicted = decode(outcome.after, shape).object;
  const wrong = [...differences(predicted, actual)].filter(
    (path) => !UNPREDICTABLE.test(formatPath(path)) && valueAt(predicted, path) !== BOUND_VOLUME,
  );
  const detail = wrong.map(
    (path) => `${formatPath(path)}: ${JSON.stringify([valueAt(predicted, path), valueAt(actual, path)])}`,
  );
  return wrong.length > 0 ? { verdict: 'other result', detail: detail.join('; ') } : { verdict: 'agrees' };
}

/** The same, for whether the object is refused and nothing more. */
export function verdictOnRefusal(reasons, { stored, error }) {
  if (stored)
    return reasons.length > 0 ? { verdict: 'false rejection', detail: reasons.join('; ') } : { verdict: 'agrees' };
  if (reasons.length > 0) return { verdict: 'agrees' };
  return { verdict: CLUSTER_BOUND.test(error) ? 'depends on the cluster' : 'missed', detail: error };
}

export function answerOf({ status, body }) {
  return status < 300 ? { stored: body } : { error: body.message ?? String(body) };
}
