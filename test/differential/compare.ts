import { BOUND_VOLUME } from '../../src/kubernetes/engine/apply';
import { decode } from '../../src/kubernetes/schema/decode';
import { differences, formatPath, valueAt } from '../../src/model/path';

/** Refusals that depend on a cluster's settings or its other objects, which the model does not claim to know. */
const CLUSTER_BOUND =
  /failed to allocate|already allocated|not configured|no PriorityClass|RuntimeClass .*(not found|rejected)|pod rejected|must not be provided in pod spec|already marked as default/i;

/** What the server allocates or stamps, and an autoscaler's defaults, which decide nothing. */
const UNPREDICTABLE =
  /^(metadata\.(?!labels|annotations)|status)|clusterIP|ipFamil|odePort|controller-uid|spec\.(finalizers|priority|metrics|behavior|targetCPU)|metadata\.(labels|annotations)/;

/** `agrees`, or the way in which a prediction departs from what happened. `stored` is absent after a refusal. */
export function verdictOn(outcome, { stored, error = '' }, shape) {
  const refusals = outcome.refusals.map(({ path, says }) => `${formatPath(path)} ${says}`);
  if (!stored) {
    if (refusals.length > 0) return { verdict: 'agrees' };
    return { verdict: CLUSTER_BOUND.test(error) ? 'depends on the cluster' : 'missed', detail: error };
  }
  if (refusals.length > 0) {
    // The rule does not report this one: only a cluster knows which volume a claim is bound to.
    const isDoubt = outcome.refusals.every(({ path }) => valueAt(outcome.before, path) === BOUND_VOLUME);
    return { verdict: isDoubt ? 'depends on the cluster' : 'false rejection', detail: refusals.join('; ') };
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

export function answerOf({ status, body }) {
  return status < 300 ? { stored: body } : { error: body.message ?? String(body) };
}
