registryVersion: 1
project: argocd
title: Argo CD
source: https://github.com/argoproj/argo-cd/blob/master/docs/operator-manual/upgrading/2.14-3.0.md

recognise:
  aliases: [argo-cd]
  repositories: [argoproj/argo-cd]
  groups: [argoproj.io]
  charts:
    - name: argo-cd
      notFrom: [bitnami]
      versionFrom: appVersion
      appVersions:
        { 3.0.0: '2.0', 3.13.0: '2.1', 4.9.0: '2.4', 5.8.0: '2.5', 5.43.0: '2.8', 8.0.0: '3.0', 9.5.12: '3.4' }
  images: [argoproj/argocd]

deprecations:
  - surface: field
    name: spec.source.ksonnet
    kinds: [Application]
    removedIn: '2.4'
    advice: Render it with another tool, or with a plugin.
    source: https://github.com/argoproj/argo-cd/blob/master/docs/operator-manual/upgrading/2.3-2.4.md
  - surface: field
    name: [spec.source.helm.version, 'spec.sources[].helm.version']
    kinds: [Application]
    equals: v2
    deprecatedIn: '2.0'
    removedIn: '2.4'
    afterRemoval: fails
    advice: Delete it, and the chart is rendered with Helm 3.
    source: https://github.com/argoproj/argo-cd/blob/master/docs/operator-manual/upgrading/2.3-2.4.md
  - surface: field
    name: data.configManagementPlugins
    kinds: [ConfigMap]
    group: ''
    objectName: argocd-cm
    deprecatedIn: '2.5'
    removedIn: '2.8'
    advice: Run the plugin as a sidecar of the repo server.
    source: https://github.com/argoproj/argo-cd/blob/master/docs/operator-manual/upgrading/2.7-2.8.md
  - surface: field
    name: [data.repositories, 'data["repository.credentials"]']
    kinds: [ConfigMap]
    group: ''
    objectName: argocd-cm
    deprecatedIn: '2.1'
    removedIn: '3.0'
    advice: Declare each repository in a Secret.
  - surface: field
    name: 'data["helm.repositories"]'
    kinds: [ConfigMap]
    group: ''
    objectName: argocd-cm
    removedIn: '3.0'
    advice: Declare each repository in a Secret.
  - surface: field
    name: spec.applyNestedSelectors
    kinds: [ApplicationSet]
    equals: 'false'
    removedIn: '3.0'
    advice: Nested selectors always apply from 3.0. Delete those that should not, and then this field.
  - surface: field
    name: spec.applyNestedSelectors
    kinds: [ApplicationSet]
    equals: 'true'
    deprecatedIn: '3.0'
    advice: Nested selectors always apply from 3.0, so delete it.
  - surface: field
    name: spec.signatureKeys
    kinds: [AppProject]
    deprecatedIn: '3.5'
    replacement: spec.sourceIntegrity
    replacementSince: '3.5'
    source: https://github.com/argoproj/argo-cd/blob/master/docs/operator-manual/upgrading/3.4-3.5.md
