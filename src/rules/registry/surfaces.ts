import type { Assessment, JudgedUse } from '../../analysis/registry/assessment';
import type { SurfaceType } from '../../model/registry';
import type { Rule, RuleDescription } from '../rule';
import { detectionsOf } from './detections';

const FAMILIES: Record<SurfaceType, 'api' | 'field' | 'values-key' | 'interface'> = {
  api: 'api',
  field: 'field',
  label: 'field',
  annotation: 'field',
  volume: 'field',
  'values-key': 'values-key',
  'rbac-verb': 'interface',
  condition: 'interface',
  reason: 'interface',
  metric: 'interface',
  'metric-label': 'interface',
  flag: 'interface',
  warning: 'interface',
  finalizer: 'interface',
  'short-name': 'interface',
};

function ruleIdOf({ status, entry }: JudgedUse): string {
  return `${status === 'removed' ? 'removed' : 'deprecated'}-${FAMILIES[entry.surface]}`;
}

function surfaceRule(description: Omit<RuleDescription, 'surface'>): Rule<Assessment> {
  return {
    ...description,
    surface: 'registry',
    check: (assessment) =>
      detectionsOf(
        assessment.uses.filter((use) => ruleIdOf(use) === description.id),
        assessment,
      ),
  };
}

export const deprecatedApi = surfaceRule({
  id: 'deprecated-api',
  effect: 'deprecated',
  title: 'An API version is deprecated',
  explanation:
    "An object is written in an API version, or is of a kind, that its project is withdrawing. It is looked for in files, in stored Helm releases, and in the record of who wrote a live object. While the project's version is unknown, an API that some release has removed is reported here too. One that only a later version deprecates is a note.",
  example: 'A HelmRelease has apiVersion: helm.toolkit.fluxcd.io/v2beta2, which Flux 2.8 no longer serves.',
  remedy: 'Move to the replacement before the removal. `hermes-check migrate` does it where only the name changes.',
});

export const removedApi = surfaceRule({
  id: 'removed-api',
  effect: 'rejected',
  title: 'An API version is gone',
  explanation:
    'The version that is targeted or pinned no longer has the API that an object is written in, so applying the object fails. A Helm release whose stored manifest has such an object cannot be upgraded either.',
  example: 'A CronJob has apiVersion: batch/v1beta1, and the target is Kubernetes 1.25.',
  remedy:
    'Move to the replacement while a version that serves both is running. For a stored release, upgrade it first, or repair its record with the mapkubeapis plugin.',
});

export const deprecatedField = surfaceRule({
  id: 'deprecated-field',
  effect: 'deprecated',
  title: 'A field, label, annotation or volume type is deprecated',
  explanation:
    'An object or its pod template sets something that its project is withdrawing. It is rejected where the operator is set to refuse deprecated fields.',
  example: 'A HermesInstance sets spec.runtime; a Deployment selects nodes by beta.kubernetes.io/os.',
  remedy: 'Use the replacement, or delete it. `hermes-check migrate` does the renames.',
});

export const removedField = surfaceRule({
  id: 'removed-field',
  effect: 'regression',
  title: 'A field, label, annotation or volume type no longer works',
  explanation:
    'The version that is targeted or pinned no longer acts on something that an object sets. The object usually still applies, so nothing says that the setting is lost. A volume type that a CSI driver takes over stays a warning.',
  example: 'A pod template has the annotation seccomp.security.alpha.kubernetes.io/pod, which Kubernetes 1.27 ignores.',
  remedy: 'Say the same with the replacement.',
});

export const deprecatedValuesKey = surfaceRule({
  id: 'deprecated-values-key',
  effect: 'deprecated',
  title: 'A values key is listed as deprecated',
  explanation:
    "Your values set a key that the registry, or the chart's own registry file, lists as deprecated. It is looked for in values files, --set flags, HelmReleases, Applications, helmfiles and stored releases.",
  example: 'A HelmRelease of cert-manager sets installCRDs, which crds.enabled replaces.',
  remedy: 'Set the new key. `hermes-check migrate` does it where the value stays the same.',
});

export const removedValuesKey = surfaceRule({
  id: 'removed-values-key',
  effect: 'regression',
  title: 'A values key is listed as removed',
  explanation:
    'Your values set a key that this version of the chart no longer reads. Helm accepts unknown keys, so the setting is lost in silence.',
  example: 'Your values set metrics.port, and the chart has read only metrics.listenPort since 2.0.0.',
  remedy: 'Set the new key, or delete the old one.',
});

export const deprecatedInterface = surfaceRule({
  id: 'deprecated-interface',
  effect: 'deprecated',
  title: 'A script, query or role relies on something deprecated',
  explanation:
    "Something of yours names a condition type, reason code, metric, metric label, flag, RBAC verb, webhook warning, finalizer or short name that its project is withdrawing. These are looked for in health checks, kubectl commands, PromQL, relabelings, container arguments and your copies of the project's roles.",
  example: 'A CI job runs kubectl wait --for=condition=StorageReady on a kind that is dropping that condition.',
  remedy: 'Switch to the replacement while both exist.',
});

export const removedInterface = surfaceRule({
  id: 'removed-interface',
  effect: 'regression',
  title: 'A script, query or role relies on something removed',
  explanation:
    'The version that is targeted or pinned no longer has a condition type, reason code, metric, metric label, flag, RBAC verb, webhook warning, finalizer or short name that you name. A wait then times out, an alert never fires, or a container does not start.',
  example: 'An alert reads a metric that the operator stopped exposing in 1.6.',
  remedy: 'Switch to the replacement.',
});
