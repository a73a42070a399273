registryVersion: 1
project: istio
title: Istio
source: https://github.com/istio/api/tree/master/kubernetes

recognise:
  repositories: [istio/istio]
  groups: [networking.istio.io, security.istio.io, telemetry.istio.io]
  charts: [{ name: istiod }]
  images: [istio/pilot, istio-release/pilot]

deprecations:
  - surface: api
    name: authentication.istio.io/v1alpha1
    kinds: [Policy, MeshPolicy]
    removedIn: '1.6'
    advice: Use PeerAuthentication and RequestAuthentication of security.istio.io.
  - surface: api
    name: rbac.istio.io/v1alpha1
    kinds: [ClusterRbacConfig, RbacConfig, ServiceRole, ServiceRoleBinding]
    removedIn: '1.7'
    replacement: security.istio.io/v1beta1
    replacementKind: AuthorizationPolicy
  - surface: api
    name: config.istio.io/v1alpha2
    kinds: [HTTPAPISpec, HTTPAPISpecBinding, QuotaSpec, QuotaSpecBinding, attributemanifest, handler, instance, rule]
    removedIn: '1.8'
