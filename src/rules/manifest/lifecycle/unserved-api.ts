import { isBuiltInGroup } from '../../../kubernetes/discovery';
import { helmEventsOf, hooksThatRun } from '../../../kubernetes/hooks';
import { groupBy, unique } from '../../../model/collections';
import type { NotChecked } from '../../../model/finding';
import { memoize } from '../../../model/memoize';
import { type Resource, annotationOf, groupOf, isCrd } from '../../../model/resource';
import type { Upgrade } from '../../../model/upgrade';
import { listOf, shellCommand } from '../../../model/words';
import type { Detection, Rule } from '../../rule';
import { apiVersionsServedBy, definitionOf } from './definitions';

type Results = Generator<Detection | NotChecked>;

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
      const isBuiltIn = isBuiltInGroup(groupOf(resource.apiVersion));
      const crd = isBuiltIn ? undefined : definitionOf(resource, newDefinitions(upgrade));
      if (crd) yield* checkAgainstCrd(upgrade, resource, crd);
      else if (!isServed(upgrade, resource)) yield* notServed(upgrade, resource);
    }
  },
};

export const storedApiNotServed: Rule = {
  id: 'stored-api-not-served',
  surface: 'manifest',
  effect: 'rejected',
  title: 'The deployed release names an API that the cluster no longer serves',
  explanation:
    "Helm reads the deployed revision's manifest before an upgrade and fails on any kind that it cannot look up, even " +
    'when the new chart is clean.',
  example: 'The release was last upgraded on Kubernetes 1.24 and holds a policy/v1beta1 PodDisruptionBudget.',
  remedy: 'Upgrade the release before the cluster, or rewrite its record with the helm-mapkubeapis plugin.',
  *check(upgrade) {
    if (!upgrade.engine.helmRelease) return;
    for (const resource of upgrade.old.resources) {
      const isKnowable = upgrade.cluster.live !== undefined || isBuiltInGroup(groupOf(resource.apiVersion));
      if (!isKnowable || isServed(upgrade, resource)) continue;
      const command = shellCommand('helm', 'mapkubeapis', '--namespace', upgrade.namespace, upgrade.releaseName);
      yield {
        resource,
        path: ['apiVersion'],
        message: `Helm cannot read the deployed release, as ${absenceOf(upgrade, resource)}.`,
        fix: `Upgrade the release before the cluster. If it is too late for that, rewrite its record with the helm-mapkubeapis plugin:\n${command}`,
      };
    }
  },
};

const apisByKind = memoize(({ cluster }: Upgrade) => groupBy(cluster.apis, ({ kind }) => kind));

const newDefinitions = memoize((upgrade: Upgrade) =>
  [...upgrade.new.resources, ...hooksThatRun(upgrade), ...upgrade.new.crds].filter(isCrd),
);

function isServed(upgrade: Upgrade, { apiVersion, kind }: Resource): boolean {
  return (apisByKind(upgrade).get(kind) ?? []).some((api) => api.apiVersion === apiVersion);
}

/** The served versions of an object's kind. Built-in kinds have moved between groups, as Ingress did. */
function replacementsFor(upgrade: Upgrade, { apiVersion, kind }: Resource): string[] {
  const group = groupOf(apiVersion);
  const isKin = (other: string): boolean => other === group || (isBuiltInGroup(other) && isBuiltInGroup(group));
  const versions = (apisByKind(upgrade).get(kind) ?? []).map((api) => api.apiVersion);
  return unique(versions.filter((version) => isKin(groupOf(version))));
}

function absenceOf(upgrade: Upgrade, resource: Resource): string {
  const server = isBuiltInGroup(groupOf(resource.apiVersion))
    ? `Kubernetes ${upgrade.cluster.kubeVersion}`
    : 'the cluster';
  const replacements = replacementsFor(upgrade, resource);
  const instead = replacements.length > 0 ? `only in ${listOf(replacements)}` : 'or in any other version';
  return `${server} does not serve ${resource.kind} in ${resource.apiVersion}, ${instead}`;
}

function* notServed(upgrade: Upgrade, resource: Resource): Results {
  const options = annotationOf(resource, 'argocd.argoproj.io/sync-options') ?? '';
  const isBuiltIn = isBuiltInGroup(groupOf(resource.apiVersion));
  if (upgrade.engine.name === 'argocd' && !isBuiltIn && options.includes('SkipDryRunOnMissingResource=true')) {
    yield {
      what: `whether ${resource.kind} is served by the time of the sync`,
      why: 'its CRD is not in the cluster yet',
    };
    return;
  }
  const [replacement] = replacementsFor(upgrade, resource);
  const otherwise = isBuiltIn
    ? 'Turn the object off in your values.'
    : 'Install its CRD first, or turn the object off in your values.';
  yield {
    resource,
    path: ['apiVersion'],
    message: `It cannot be applied, as ${absenceOf(upgrade, resource)}.`,
    fix: replacement ? `Use a version or values that write it as ${replacement}.` : otherwise,
  };
}

/** For an object whose CRD ships with the new version. */
function* checkAgainstCrd(upgrade: Upgrade, resource: Resource, crd: Resource): Results {
  const { engine, new: next } = upgrade;
  const served = apiVersionsServedBy(crd);
  const inCrdsFolder = !next.resources.includes(crd) && next.crds.includes(crd);
  const isApplied = !inCrdsFolder || appliesFromCrdsFolder(upgrade, resource);
  if (!served.includes(resource.apiVersion)) {
    if (!isApplied && isServed(upgrade, resource)) return;
    yield {
      resource,
      path: ['apiVersion'],
      message: `The new CRD ${crd.name} does not serve ${resource.kind} in ${resource.apiVersion}; it serves ${listOf(served) || 'no version'}.`,
      fix: 'Use a version or values that write the object in a version that its CRD serves.',
    };
    return;
  }
  const isInTime = inCrdsFolder ? isApplied : !engine.helmRelease || isLookedUpLater(upgrade, resource, crd);
  if (isInTime || isServed(upgrade, resource)) return;
  if (!upgrade.cluster.live) {
    yield {
      what: `whether the cluster already serves ${resource.kind} in ${resource.apiVersion}`,
      why: 'no cluster was read, and the old version does not bring it',
    };
  }
  const reason = inCrdsFolder
    ? 'is in crds/, which this upgrade does not apply'
    : 'comes too late, as Helm looks up every kind before it applies anything';
  yield {
    resource,
    path: ['apiVersion'],
    message: `The cluster does not serve ${resource.kind} in ${resource.apiVersion} yet, and the new CRD ${crd.name} ${reason}.`,
    fix: inCrdsFolder
      ? "Apply the new chart's CRDs first:\nhelm show crds CHART | kubectl apply --server-side --force-conflicts -f -"
      : 'Upgrade in two steps, the first with this object turned off in your values.',
  };
}

function appliesFromCrdsFolder(upgrade: Upgrade, resource: Resource): boolean {
  const { crds, serverSide } = upgrade.engine;
  const exists = replacementsFor(upgrade, resource).length > 0;
  if (upgrade.install) return !exists || serverSide || crds === 'update';
  return crds !== 'skip' && (crds !== 'create' || !exists);
}

/** Helm looks a hook's kind up only when the hook's turn comes. */
function isLookedUpLater({ new: next }: Upgrade, resource: Resource, crd: Resource): boolean {
  if (!next.hooks.includes(resource)) return false;
  return next.hooks.includes(crd) || !helmEventsOf(resource).some((event) => /^pre-(install|upgrade)$/.test(event));
}
