import { podTemplateOf } from '../../kubernetes/pods';
import { changesOf } from '../../model/changes';
import type { Upgrade } from '../../model/upgrade';
import { kubectl, listOf } from '../../model/words';
import { asObject, asString } from '../../util/json';
import { type FieldPath, valueAt } from '../../util/path';
import type { Detection, Rule } from '../rule';
import { type Prediction, predictionsOf } from './predictions';

export const removedFieldStays: Rule = {
  id: 'removed-field-stays',
  surface: 'manifest',
  effect: 'breaking',
  title: 'A field leaves the manifest and stays on the live object',
  explanation:
    "The server keeps a Service's clusterIP, restores serviceAccountName from its older spelling, and never removes a Secret key that came from stringData. The upgraded release then differs from a fresh install.",
  example: 'The chart drops its ServiceAccount and serviceAccountName, and the pods still ask for the deleted account.',
  remedy: 'Remove the field from the live object, or set the new value explicitly.',
  *check(upgrade) {
    for (const prediction of predictionsOf(upgrade)) {
      if (!prediction.old || prediction.refusals.length > 0) continue;
      yield* headless(prediction);
      yield* serviceAccount(prediction, upgrade);
      yield* secretKeys(prediction);
    }
  },
};

/** The old manifest's value, when the new one leaves the field out and the object keeps it. */
function stuckValue({ old, fresh, after }: Prediction, path: FieldPath): string | undefined {
  const value = asString(valueAt(old?.body, path));
  return value && valueAt(after, path) === value && valueAt(fresh, path) !== value ? value : undefined;
}

function* headless(prediction: Prediction): Generator<Detection> {
  const { resource, endpoint } = prediction;
  const path = ['spec', 'clusterIP'];
  if (endpoint.groupKind !== 'Service' || stuckValue(prediction, path) !== 'None') return;
  yield {
    resource,
    path,
    message: 'The manifest no longer has clusterIP: None, but the Service stays headless and gets no address.',
    fix: `Delete the Service just before the upgrade:\n${kubectl('delete', resource)}`,
  };
}

function* serviceAccount(prediction: Prediction, upgrade: Upgrade): Generator<Detection> {
  const { resource } = prediction;
  const template = podTemplateOf(resource);
  const path = [...(template?.path ?? []), 'spec', 'serviceAccountName'];
  const account = template && stuckValue(prediction, path);
  if (!account) return;
  const isDeleted =
    upgrade.engine.prune &&
    changesOf(upgrade).removed.some(
      ({ kind, name, namespace }) => kind === 'ServiceAccount' && name === account && namespace === resource.namespace,
    );
  const fields = ['serviceAccountName', 'serviceAccount'];
  const patch = fields.map((field) => ({ op: 'remove', path: `/${[...path.slice(0, -1), field].join('/')}` }));
  const consequence = isDeleted ? ' The upgrade deletes that account, so no new pod can be created.' : '';
  yield {
    effect: isDeleted ? 'regression' : 'breaking',
    resource,
    path,
    message: `The manifest no longer has serviceAccountName, but the pods go on asking for ${account}.${consequence}`,
    fix: `Set serviceAccountName to default, or clear it after the upgrade:\n${kubectl('patch', resource, '--type=json', '-p', JSON.stringify(patch))}`,
  };
}

function* secretKeys({ resource, endpoint, old, fresh, after }: Prediction): Generator<Detection> {
  if (endpoint.groupKind !== 'Secret') return;
  const stale = Object.keys(asObject(old?.body.stringData)).filter(
    (key) => valueAt(after, ['data', key]) !== undefined && valueAt(fresh, ['data', key]) === undefined,
  );
  if (stale.length === 0) return;
  const patch = JSON.stringify({ data: Object.fromEntries(stale.map((key) => [key, null])) });
  yield {
    effect: 'note',
    resource,
    path: ['stringData'],
    message: `stringData no longer has ${listOf(stale)}, but the live Secret keeps the old data.`,
    fix: `Remove it after the upgrade:\n${kubectl('patch', resource, '--type=merge', '-p', patch)}`,
  };
}
