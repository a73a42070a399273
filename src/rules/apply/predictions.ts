import { restsOnPlaceholder } from '../../analysis/placeholders';
import { appliesOverLeftovers, hasSurelyRun, leftoverMetBy } from '../../analysis/sequence/leftovers';
import { type Outcome, apply } from '../../kubernetes/engine/apply';
import { engineFor, isLeftAlone } from '../../kubernetes/engine/settings';
import { hooksThatRun } from '../../kubernetes/hooks';
import { type Problem, signatureOf } from '../../kubernetes/problem';
import { shapeOfKind } from '../../kubernetes/schema/definitions';
import { hasFieldIn } from '../../kubernetes/schema/openapi';
import type { Endpoint } from '../../kubernetes/server/write';
import { minorOf } from '../../kubernetes/version';
import { changesOf, liveObject } from '../../model/changes';
import type { Engine } from '../../model/engine';
import { type Resource, groupKindOf, indexByKey, isCrd, keyOf, sameText } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { isDefined } from '../../util/collections';
import { lazy, memoize } from '../../util/memoize';
import { differences, formatPath, valueAt } from '../../util/path';

/** An object that the upgrade sends to the server. */
interface Submission {
  readonly resource: Resource;
  /** Its manifest in the old release. */
  readonly old?: Resource;
  readonly live?: Resource;
  /** Whether it meets an existing object. */
  readonly updates: boolean;
  readonly engine: Engine;
}

export interface Prediction extends Submission, Outcome {
  readonly endpoint: Endpoint;
  /** The engine deletes the object and creates it again; `cause` is the refusal that makes it do so. */
  readonly recreated?: { readonly cause?: Problem };
  /** Refusals that the deployed manifest would meet too, so that the cluster must differ from the model. */
  readonly inherited: readonly Problem[];
  /** Refusals of a placeholder, which the real value might not meet. */
  readonly uncertain: readonly Problem[];
}

/** A forced sync answers these with deletion. */
const CURED_BY_RECREATION = new Set(['immutable', 'resize', 'leftover']);

/** Charts stamp their version on every object, and the server reads nothing into it. */
const VERSION_STAMPS = new Set(
  ['helm.sh/chart', 'chart', 'app.kubernetes.io/version'].map((label) => formatPath(['metadata', 'labels', label])),
);

/** What becomes of each object that the upgrade changes, adds or runs as a hook. */
export const predictionsOf = memoize((upgrade: Upgrade): Prediction[] =>
  [...trackedObjects(upgrade), ...hooks(upgrade), ...chartCrds(upgrade)]
    .map((submission) => predict(submission, upgrade))
    .filter(isDefined),
);

/** With no cluster to ask, a Job that cleans up after itself is taken to be gone. */
export function isTakenAsGone(upgrade: Upgrade, old: Resource): boolean {
  const expires =
    groupKindOf(old) === 'Job.batch' && typeof valueAt(old.body, 'spec.ttlSecondsAfterFinished') === 'number';
  return expires && !canSee(upgrade, old);
}

export function canSee({ cluster }: Upgrade, resource: Resource): boolean {
  return cluster.live !== undefined && !cluster.live.unreadable.has(groupKindOf(resource));
}

function* trackedObjects(upgrade: Upgrade): Generator<Submission> {
  const { added, kept } = changesOf(upgrade);
  for (const { old, new: resource } of [...kept, ...added.map((item) => ({ old: undefined, new: item }))]) {
    const live = liveObject(upgrade, resource);
    const keepsMethod = upgrade.engine.serverSide === upgrade.engine.wasServerSide;
    if (old && sameText(old, resource) && keepsMethod && !canSee(upgrade, resource)) continue;

    const updates = canSee(upgrade, resource) ? live !== undefined : old !== undefined && !isTakenAsGone(upgrade, old);
    if (updates && isLeftAlone(upgrade.engine, resource, live)) continue;
    const formerly = { ...upgrade.engine, serverSide: upgrade.engine.wasServerSide };
    const wasServerSide = (old ? engineFor(formerly, old) : formerly).serverSide;
    yield { resource, old, live, updates, engine: { ...engineFor(upgrade.engine, resource, live), wasServerSide } };
  }
}

function hooks(upgrade: Upgrade): Submission[] {
  const proven = indexByKey(upgrade.old.hooks.filter((hook) => hasSurelyRun(upgrade, hook)));
  return hooksThatRun(upgrade).map((resource) => {
    const engine = { ...engineFor(upgrade.engine, resource), replace: false };
    const leftover = appliesOverLeftovers(upgrade) ? leftoverMetBy(upgrade, resource) : undefined;
    const updates = leftover?.isCertain === true;
    const live = updates ? liveObject(upgrade, resource) : undefined;
    return {
      resource,
      old: proven.get(keyOf(resource)) ?? (updates && !live ? leftover.object : undefined),
      live,
      updates,
      engine,
    };
  });
}

/** Under Argo CD `crds/` is among the tracked objects, and Helm leaves it alone. Flux's CreateReplace sends it whole. */
function chartCrds(upgrade: Upgrade): Submission[] {
  if (!upgrade.engine.helmRelease || upgrade.engine.crds !== 'update') return [];
  const before = indexByKey(upgrade.old.crds);
  return upgrade.new.crds.flatMap((resource) => {
    const [old, live] = [before.get(keyOf(resource)), liveObject(upgrade, resource)];
    if (!isCrd(resource) || (old && sameText(old, resource))) return [];
    const updates = (canSee(upgrade, resource) ? live : old) !== undefined;
    return [{ resource, old, live, updates, engine: { ...upgrade.engine, replace: true, recreate: false } }];
  });
}

function predict(submission: Submission, upgrade: Upgrade): Prediction | undefined {
  const { resource, old, live, updates, engine } = submission;
  const endpoint = endpointOf(resource, upgrade);
  if (!endpoint) return undefined;
  const request = { manifest: resource.body, engine, endpoint };
  if (isOnlyRestamped(submission) && isFaultless(apply(request))) return undefined;
  const update = apply(updates ? { ...request, previous: old?.body, live: live?.body } : request);
  const recreated = updates ? recreationOf(submission, update) : undefined;
  const outcome = recreated ? { ...apply(request), before: update.before } : update;

  const isOld = oldFaultsOf(submission, endpoint);
  const isRatcheted = (problem: Problem): boolean => (!live || problem.kind === 'invalid') && isOld(problem);
  const refusals = outcome.refusals.filter((problem) => !isRatcheted(problem));
  const uncertain = refusals.filter(({ path }) => restsOnPlaceholder(upgrade, path, resource, old));
  return {
    ...submission,
    ...outcome,
    endpoint,
    recreated,
    refusals: refusals.filter((problem) => !uncertain.includes(problem)),
    uncertain,
    tolerated: outcome.tolerated.filter((problem) => !isOld(problem)),
    inherited: live ? [] : outcome.refusals.filter(isRatcheted),
  };
}

/** True of most objects in most upgrades. Such an update goes as a creation would, which is far less work to foresee. */
function isOnlyRestamped({ old, resource, live, updates, engine }: Submission): boolean {
  if (!old || !updates || live || engine.recreate || engine.serverSide !== engine.wasServerSide) return false;
  return [...differences(old.body, resource.body)].every((path) => VERSION_STAMPS.has(formatPath(path)));
}

function isFaultless({ refusals, tolerated }: Outcome): boolean {
  return refusals.length === 0 && tolerated.length === 0;
}

function recreationOf({ engine, resource }: Submission, { refusals }: Outcome): Prediction['recreated'] {
  if (!engine.recreate) return undefined;
  const cause = refusals.find(({ kind }) => CURED_BY_RECREATION.has(kind));
  if (engine.name !== 'argocd') return cause && { cause };
  if (!engine.replace) return cause && !engine.serverSide ? { cause } : undefined;
  // `kubectl replace --force` deletes whatever has changed. Argo CD spares CRDs and namespaces from it.
  return isCrd(resource) || resource.kind === 'Namespace' ? undefined : { cause };
}

/** Whether the old manifest, applied as it was, has a problem too. */
function oldFaultsOf({ old, resource, engine }: Submission, endpoint: Endpoint): (problem: Problem) => boolean {
  const signatures = lazy(() => {
    if (old?.apiVersion !== resource.apiVersion) return new Set();
    const formerly = { ...engine, serverSide: engine.wasServerSide };
    const { refusals, tolerated } = apply({ manifest: old.body, engine: formerly, endpoint });
    const newlyRefused = engine.serverSide && !engine.wasServerSide;
    return new Set(
      [...refusals, ...tolerated.filter(({ kind }) => kind !== 'unknown' || !newlyRefused)].map(signatureOf),
    );
  });
  return (problem) => signatures().has(signatureOf(problem));
}

function endpointOf(resource: Resource, upgrade: Upgrade): Endpoint | undefined {
  const minor = minorOf(upgrade.cluster.kubeVersion);
  const shape = shapeOfKind(resource, minor);
  // Some policy formats borrow apiVersion and kind, and never reach a cluster.
  if (shape?.open && resource.body.metadata === undefined) return undefined;
  const schemas = upgrade.cluster.schemas?.get(resource.apiVersion);
  return (
    shape && {
      groupKind: groupKindOf(resource),
      shape,
      minor,
      featureGates: upgrade.cluster.featureGates,
      mayGrow: (name) => mayGrow(upgrade, name),
      hasField: schemas && ((path) => hasFieldIn(schemas, resource, path)),
    }
  );
}

export function mayGrow(upgrade: Upgrade, name: string | undefined): boolean | undefined {
  const ref = { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', name: name ?? '' };
  const isIt = (resource: Resource): boolean => keyOf(resource) === keyOf(ref);
  // The release's own class is updated before its claims.
  const storageClass = upgrade.new.resources.find(isIt) ?? liveObject(upgrade, ref) ?? upgrade.objects.find(isIt);
  if (storageClass) return storageClass.body.allowVolumeExpansion === true;
  const { live } = upgrade.cluster;
  return live && !live.unreadable.has(groupKindOf(ref)) ? false : undefined;
}
