registryVersion: 1
project: prometheus-operator
title: Prometheus Operator
source: https://github.com/prometheus-operator/prometheus-operator/blob/main/CHANGELOG.md

recognise:
  repositories: [prometheus-operator/prometheus-operator]
  groups: [monitoring.coreos.com]
  charts:
    - name: kube-prometheus-stack
      versionFrom: appVersion
      appVersions: { 9.3.4: '0.38', 35.0.0: '0.56', 55.0.0: '0.70' }
    - { name: prometheus-operator-crds, versionFrom: appVersion }
  images: [prometheus-operator/prometheus-operator]

deprecations:
  - surface: field
    name: [spec.baseImage, spec.tag, spec.sha]
    kinds: [Prometheus, Alertmanager]
    deprecatedIn: '0.35'
    replacement: spec.image
  - surface: field
    name: [spec.thanos.baseImage, spec.thanos.tag, spec.thanos.sha]
    kinds: [Prometheus]
    deprecatedIn: '0.35'
    replacement: spec.thanos.image
  - surface: field
    name: 'spec.podMetricsEndpoints[].targetPort'
    kinds: [PodMonitor]
    deprecatedIn: '0.38'
    advice: Use port for the port's name, or portNumber.
  - surface: field
    name: spec.prometheusRulesExcludedFromEnforce
    kinds: [Prometheus]
    deprecatedIn: '0.56'
    replacement: spec.excludedFromEnforcement
  - surface: field
    name: ['spec.endpoints[].bearerTokenFile', 'spec.endpoints[].bearerTokenSecret']
    kinds: [ServiceMonitor]
    deprecatedIn: '0.70'
    replacement: 'spec.endpoints[].authorization'
  - surface: field
    name: 'spec.podMetricsEndpoints[].bearerTokenSecret'
    kinds: [PodMonitor]
    deprecatedIn: '0.70'
    replacement: 'spec.podMetricsEndpoints[].authorization'
  - surface: field
    name: spec.allowOverlappingBlocks
    kinds: [Prometheus]
    advice: It does nothing from Prometheus 2.39 on. Delete it.
