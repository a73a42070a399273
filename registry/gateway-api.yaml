registryVersion: 1
project: gateway-api
title: Gateway API
source: https://github.com/kubernetes-sigs/gateway-api/tree/main/config/crd

recognise:
  repositories: [kubernetes-sigs/gateway-api]
  groups: [gateway.networking.k8s.io, gateway.networking.x-k8s.io]
  charts: []
  objects:
    - kind: CustomResourceDefinition
      where: { metadata.name: gateways.gateway.networking.k8s.io }
      version: metadata.annotations["gateway.networking.k8s.io/bundle-version"]
      channel: metadata.annotations["gateway.networking.k8s.io/channel"]

deprecations:
  - surface: api
    name: networking.x-k8s.io/v1alpha1
    kinds: [Gateway, GatewayClass, HTTPRoute, TCPRoute, TLSRoute, UDPRoute, BackendPolicy]
    removedIn: 0.5.0
    advice: Write it again for the group gateway.networking.k8s.io.
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [ReferencePolicy]
    deprecatedIn: 0.5.0
    removedIn: 0.6.0
    replacement: gateway.networking.k8s.io/v1beta1
    replacementKind: ReferenceGrant
    replacementSince: 0.6.0
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [Gateway, GatewayClass, HTTPRoute]
    deprecatedIn: 0.6.0
    removedIn: 0.8.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.0.0
    rewrite: true
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [ReferenceGrant]
    channel: standard
    deprecatedIn: 0.8.0
    removedIn: 1.1.0
    replacement: gateway.networking.k8s.io/v1beta1
    replacementSince: 0.6.0
    rewrite: true
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [ReferenceGrant]
    channel: experimental
    deprecatedIn: 0.8.0
    removedIn: 1.2.0
    replacement: gateway.networking.k8s.io/v1beta1
    replacementSince: 0.6.0
    rewrite: true
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [GRPCRoute]
    channel: experimental
    deprecatedIn: 1.1.0
    removedIn: 1.2.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.1.0
    rewrite: true
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [BackendTLSPolicy]
    removedIn: 1.1.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.4.0
    advice: targetRef became the list targetRefs, and tls became validation.
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [BackendLBPolicy]
    removedIn: 1.3.0
  - surface: api
    name: gateway.networking.k8s.io/v1alpha3
    kinds: [BackendTLSPolicy]
    channel: experimental
    deprecatedIn: 1.4.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.4.0
  - surface: api
    name: [gateway.networking.k8s.io/v1alpha2, gateway.networking.k8s.io/v1alpha3]
    kinds: [TLSRoute]
    channel: experimental
    deprecatedIn: 1.5.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.5.0
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [TCPRoute, UDPRoute]
    channel: experimental
    deprecatedIn: 1.6.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.6.0
  - surface: api
    name: gateway.networking.x-k8s.io/v1alpha1
    kinds: [XListenerSet]
    removedIn: 1.5.0
    replacement: gateway.networking.k8s.io/v1
    replacementKind: ListenerSet
    replacementSince: 1.5.0

  # The standard channel never served these: they came to it already switched off.
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [GRPCRoute]
    channel: standard
    deprecatedIn: 1.1.0
    removedIn: 1.1.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.1.0
    rewrite: true
  - surface: api
    name: gateway.networking.k8s.io/v1alpha3
    kinds: [BackendTLSPolicy]
    channel: standard
    deprecatedIn: 1.4.0
    removedIn: 1.4.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.4.0
  - surface: api
    name: [gateway.networking.k8s.io/v1alpha2, gateway.networking.k8s.io/v1alpha3]
    kinds: [TLSRoute]
    channel: standard
    deprecatedIn: 1.5.0
    removedIn: 1.5.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.5.0
  - surface: api
    name: gateway.networking.k8s.io/v1alpha2
    kinds: [TCPRoute, UDPRoute]
    channel: standard
    deprecatedIn: 1.6.0
    removedIn: 1.6.0
    replacement: gateway.networking.k8s.io/v1
    replacementSince: 1.6.0
