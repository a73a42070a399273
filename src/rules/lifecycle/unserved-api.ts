import { applyCrdsAdvice } from '../../analysis/crd-files';
import { isBuiltInGroup } from '../../kubernetes/discovery';
import { helmEventsOf, hooksThatRun } from '../../kubernetes/hooks';
import { apisDefinedBy } from '../../kubernetes/served-apis';
import type { NotChecked } from '../../model/finding';
import { type Resource, annotationOf, groupOf, isCrd } from '../../model/resource';
import type { Upgrade } from '../../model/upgrade';
import { listOf } from '../../model/words';
import { memoize } from '../../util/memoize';
import type { Detection, Rule } from '../rule';
import { defines } from './definitions';
import { missing } from './prerequisites';
import { absenceOf, isServed, replacementsFor } from './served';

type Results = Generator<Detection | NotChecked>;

/** Why a CRD is not there in time for its objects. */
interface Lateness extends Pick<Detection, 'fix' | 'effect'> {
  readonly reason: string;
}

export const apiNotServed: Rule = {
  id: 'api-not-served',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The cluster does not serve an API that the new version uses',
  explanation:
    'An object can be applied only in an API version that the cluster serves. Helm looks every kind up before it ' +
    'applies anything and leaves crds/ alone on an upgrade, so a CRD that arrives together with its first objects ' +
    'comes too late. Argo CD and Flux Kustomizations apply CRDs first.',
  example: 'The chart renders a PodDisruptionBudget as policy/v1beta1, which Kubernetes 1.25 removed.',
  remedy: 'Use a chart version or values that render a served API, or install the CRD before the upgrade.',
  *check(upgrade) {
    for (const resource of [...upgrade.new.resources, ...hooksThatRun(upgrade)]) {
      if (isDefinedFirst(upgrade, resource)) continue;
      const crd = newDefinitions(upgrade).find((one) => defines(one, resource));
      if (crd) yield* checkAgainstCrd(upgrade, resource, crd);
      else if (!isServed(upgrade, resource)) yield* notServed(upgrade, resource);
    }
  },
};

const newDefinitions = memoize((upgrade: Upgrade) =>
  [...upgrade.new.resources, ...hooksThatRun(upgrade), ...upgrade.new.crds].filter(isCrd),
);

function isDefinedFirst({ circumstances: { appliedFirst = [] } }: Upgrade, { apiVersion, kind }: Resource): boolean {
  return apisDefinedBy(appliedFirst).some((api) => api.apiVersion === apiVersion && api.kind === kind);
}

function* notServed(upgrade: Upgrade, resource: Resource): Results {
  const options = annotationOf(resource, 'argocd.argoproj.io/sync-options') ?? '';
  const isBuiltIn = isBuiltInGroup(groupOf(resource.apiVersion));
  if (upgrade.engine.name === 'argocd' && !isBuiltIn && options.includes('SkipDryRunOnMissingResource=true')) {
    yield {
      what: `whether ${resource.kind} is served by the time of the sync`,
      why: 'its CRD is not in the cluster yet',
      limit: 'accepted',
    };
    return;
  }
  const [replacement] = replacementsFor(upgrade, resource);
  const otherwise = isBuiltIn
    ? 'Turn the object off in your values.'
    : 'Install its CRD first, or turn the object off in your values.';
  const message = `It cannot be applied, as ${absenceOf(upgrade, resource)}.`;
  yield {
    resource,
    path: ['apiVersion'],
    ...(isBuiltIn ? { message } : missing('CustomResourceDefinition', upgrade, message)),
    fix: replacement ? `Use a version or values that write it as ${replacement}.` : otherwise,
  };
}

/** For an object whose CRD ships with the new version. */
function* checkAgainstCrd(upgrade: Upgrade, resource: Resource, crd: Resource): Results {
  const { engine, cluster, new: next } = upgrade;
  const served = apisDefinedBy([crd]).map(({ apiVersion }) => apiVersion);
  const inCrdsFolder = next.crds.includes(crd) && !next.resources.includes(crd);
  const isApplied = !inCrdsFolder || appliesFromCrdsFolder(upgrade, resource);
  const api = `${resource.kind} in ${resource.apiVersion}`;
  const at = { resource, path: ['apiVersion'] };
  if (!served.includes(resource.apiVersion)) {
    if (!isApplied && isServed(upgrade, resource)) return;
    yield {
      ...at,
      message: `The new CRD ${crd.name} does not serve ${api}; it serves ${listOf(served) || 'no version'}.`,
      fix: 'Use a version or values that write the object in a version that its CRD serves.',
    };
    return;
  }
  const isInTime = inCrdsFolder ? isApplied : !engine.helmRelease;
  if (isInTime || isServed(upgrade, resource)) return;
  if (!cluster.live) {
    yield {
      what: `whether the cluster already serves ${api}`,
      why: 'no cluster was read, and the old version lacks it',
      limit: 'no-cluster',
    };
  }
  const { reason, ...advice } = inCrdsFolder ? leftInFolder(crd) : latenessOf(upgrade, resource, crd);
  const message = `The cluster does not serve ${api} yet, and the new CRD ${crd.name} ${reason}.`;
  yield { ...at, ...advice, ...missing('CustomResourceDefinition', upgrade, message) };
}

function leftInFolder(crd: Resource): Lateness {
  return { reason: 'is in crds/, which this upgrade does not apply', fix: applyCrdsAdvice([crd]) };
}

function appliesFromCrdsFolder(upgrade: Upgrade, resource: Resource): boolean {
  const { crds, serverSide } = upgrade.engine;
  const exists = replacementsFor(upgrade, resource).length > 0;
  if (upgrade.operation === 'install') return !exists || serverSide || crds === 'update';
  return crds !== 'skip' && (crds !== 'create' || !exists);
}

/** Helm looks a hook's kind up only when the hook's turn comes, but does not wait for the CRD to be established. */
function latenessOf({ operation, new: next }: Upgrade, resource: Resource, crd: Resource): Lateness {
  const fix = 'Upgrade in two steps, the first with this object turned off in your values.';
  const runsFirst = helmEventsOf(resource).some((event) => event === `pre-${operation}`);
  return next.hooks.includes(resource) && (!runsFirst || next.hooks.includes(crd))
    ? {
        reason: 'is applied only just before this hook, which fails unless it is ready by then',
        fix,
        effect: 'breaking',
      }
    : { reason: 'comes too late, as Helm looks the kind up before it applies the release', fix };
}
