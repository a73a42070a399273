registryVersion: 1
project: kyverno
title: Kyverno
source: https://github.com/kyverno/kyverno/tree/main/config/crds

recognise:
  repositories: [kyverno/kyverno]
  groups: [kyverno.io, policies.kyverno.io]
  charts:
    - name: kyverno
      versionFrom: appVersion
      appVersions: { 3.2.0: '1.12', 3.3.0: '1.13', 3.7.0: '1.17' }
  images: [kyverno/kyverno]

deprecations:
  - surface: api
    name: kyverno.io/v2alpha1
    kinds: [CleanupPolicy, ClusterCleanupPolicy, PolicyException]
    deprecatedIn: '1.11'
    removedIn: '1.12'
    replacement: kyverno.io/v2
    replacementSince: '1.12'
    rewrite: true
  - surface: api
    name: kyverno.io/v2beta1
    kinds: [CleanupPolicy, ClusterCleanupPolicy, PolicyException]
    deprecatedIn: '1.13'
    replacement: kyverno.io/v2
    replacementSince: '1.12'
    rewrite: true
  - surface: api
    name: kyverno.io/v2alpha1
    kinds: [GlobalContextEntry]
    deprecatedIn: '1.17'
    replacement: kyverno.io/v2
    replacementSince: '1.17'
    rewrite: true
  - surface: api
    name: policies.kyverno.io/v1alpha1
    kinds: [ValidatingPolicy, MutatingPolicy, GeneratingPolicy, DeletingPolicy, ImageValidatingPolicy, PolicyException]
    deprecatedIn: '1.17'
    replacement: policies.kyverno.io/v1
    replacementSince: '1.17'
  - surface: api
    name: kyverno.io/v1beta1
    kinds: [UpdateRequest]
    deprecatedIn: '1.13'
    removedIn: '1.16'
    replacement: kyverno.io/v2
    replacementSince: '1.12'
  - surface: api
    name: kyverno.io/v1
    kinds: [GenerateRequest]
    removedIn: '1.10'
  - surface: api
    name: [kyverno.io/v1alpha2, kyverno.io/v2]
    kinds: [AdmissionReport, ClusterAdmissionReport, BackgroundScanReport, ClusterBackgroundScanReport]
    removedIn: '1.13'
  - surface: api
    name: wgpolicyk8s.io/v1alpha1
    kinds: [PolicyReport, ClusterPolicyReport]
    removedIn: '1.7'
    replacement: wgpolicyk8s.io/v1alpha2
  - surface: api
    name: kyverno.io/v1
    kinds: [ClusterPolicy, Policy]
    deprecatedIn: '1.17'
    earliestRemoval: { version: '1.20' }
    advice: Write it again as a ValidatingPolicy or another kind of policies.kyverno.io/v1.
    source: https://github.com/kyverno/website/blob/main/src/content/docs/docs/policy-types/overview.md
  - surface: api
    name: kyverno.io/v2
    kinds: [CleanupPolicy]
    deprecatedIn: '1.17'
    earliestRemoval: { version: '1.20' }
    replacement: policies.kyverno.io/v1
    replacementKind: DeletingPolicy
    replacementSince: '1.17'
    source: https://github.com/kyverno/website/blob/main/src/content/docs/docs/policy-types/overview.md
  - surface: field
    name: spec.validationFailureAction
    kinds: [ClusterPolicy, Policy]
    deprecatedIn: '1.13'
    replacement: 'spec.rules[].validate.failureAction'
    replacementSince: '1.13'
    source: https://github.com/kyverno/website/blob/main/src/content/docs/docs/policy-types/cluster-policy/policy-settings.md
  - surface: field
    name: spec.validationFailureActionOverrides
    kinds: [ClusterPolicy, Policy]
    deprecatedIn: '1.13'
    replacement: 'spec.rules[].validate.failureActionOverrides'
    replacementSince: '1.13'
    source: https://github.com/kyverno/website/blob/main/src/content/docs/docs/policy-types/cluster-policy/policy-settings.md
  - surface: field
    name: spec.generateExisting
    kinds: [ClusterPolicy, Policy]
    deprecatedIn: '1.13'
    replacement: 'spec.rules[].generate.generateExisting'
    replacementSince: '1.13'
    source: https://github.com/kyverno/website/blob/main/src/content/docs/docs/policy-types/cluster-policy/policy-settings.md
  - surface: field
    name: spec.mutateExistingOnPolicyUpdate
    kinds: [ClusterPolicy, Policy]
    deprecatedIn: '1.13'
    replacement: 'spec.rules[].mutate.mutateExistingOnPolicyUpdate'
    replacementSince: '1.13'
    source: https://github.com/kyverno/website/blob/main/src/content/docs/docs/policy-types/cluster-policy/policy-settings.md
  - surface: field
    name: spec.webhookTimeoutSeconds
    kinds: [ClusterPolicy, Policy]
    deprecatedIn: '1.13'
    replacement: spec.webhookConfiguration.timeoutSeconds
    replacementSince: '1.13'
    source: https://github.com/kyverno/website/blob/main/src/content/docs/docs/policy-types/cluster-policy/policy-settings.md
