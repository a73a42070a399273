registryVersion: 1
project: external-secrets
title: External Secrets
source: https://github.com/external-secrets/external-secrets/tree/main/config/crd/bases

recognise:
  repositories: [external-secrets/external-secrets]
  groups: [external-secrets.io]
  charts: [{ name: external-secrets }]
  images: [external-secrets/external-secrets]

deprecations:
  - surface: api
    name: external-secrets.io/v1alpha1
    kinds: [ExternalSecret, SecretStore, ClusterSecretStore]
    deprecatedIn: 0.5.0
    removedIn: 0.16.0
    replacement: external-secrets.io/v1
    replacementSince: 0.16.0
    advice: dataFrom and templates changed after v1alpha1.
  - surface: api
    name: external-secrets.io/v1beta1
    kinds: [ExternalSecret, ClusterExternalSecret, SecretStore, ClusterSecretStore]
    deprecatedIn: 0.17.0
    removedIn: 0.17.0
    replacement: external-secrets.io/v1
    replacementSince: 0.16.0
    rewrite: true
    servedAgainBy: crds.unsafeServeV1Beta1
    advice: From 1.3.0 the chart's crds.unsafeServeV1Beta1 serves it again.
