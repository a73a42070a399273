registryVersion: 1
project: flux
title: Flux
source: https://github.com/fluxcd/flux2/tree/main/manifests/bases

recognise:
  aliases: [flux2, fluxcd]
  repositories: [fluxcd/flux2]
  groups:
    [
      source.toolkit.fluxcd.io,
      kustomize.toolkit.fluxcd.io,
      helm.toolkit.fluxcd.io,
      notification.toolkit.fluxcd.io,
      image.toolkit.fluxcd.io,
    ]
  charts:
    - name: flux2
      versionFrom: appVersion
      appVersions:
        {
          2.1.0: '0.37',
          2.8.0: '2.0',
          2.10.0: '2.1',
          2.12.0: '2.2',
          2.13.0: '2.3',
          2.14.0: '2.4',
          2.15.0: '2.5',
          2.16.0: '2.6',
          2.17.0: '2.7',
          2.18.0: '2.8',
        }
  objects:
    - kind: Deployment
      where:
        {
          metadata.name: source-controller,
          'metadata.labels["app.kubernetes.io/part-of"]': flux,
          'metadata.labels["app.kubernetes.io/component"]': source-controller,
        }
      version: metadata.labels["app.kubernetes.io/version"]
    - { kind: FluxInstance, version: spec.distribution.version }

deprecations:
  - surface: api
    name: source.toolkit.fluxcd.io/v1beta1
    kinds: [GitRepository]
    deprecatedIn: '2.0'
    removedIn: '2.7'
    replacement: source.toolkit.fluxcd.io/v1
    replacementSince: '2.0'
    rewrite: { unlessSet: [spec.gitImplementation, spec.accessFrom] }
  - surface: api
    name: source.toolkit.fluxcd.io/v1beta1
    kinds: [HelmChart, HelmRepository]
    deprecatedIn: '2.3'
    removedIn: '2.7'
    replacement: source.toolkit.fluxcd.io/v1
    replacementSince: '2.3'
    rewrite: { unlessSet: [spec.valuesFile, spec.accessFrom] }
  - surface: api
    name: source.toolkit.fluxcd.io/v1beta1
    kinds: [Bucket]
    deprecatedIn: '2.3'
    removedIn: '2.7'
    replacement: source.toolkit.fluxcd.io/v1
    replacementSince: '2.4'
    rewrite: { unlessSet: [spec.accessFrom] }
  - surface: api
    name: source.toolkit.fluxcd.io/v1beta2
    kinds: [GitRepository]
    deprecatedIn: '2.0'
    removedIn: '2.8'
    replacement: source.toolkit.fluxcd.io/v1
    replacementSince: '2.0'
    rewrite: { unlessSet: [spec.gitImplementation, spec.accessFrom] }
  - surface: api
    name: source.toolkit.fluxcd.io/v1beta2
    kinds: [HelmChart, HelmRepository]
    deprecatedIn: '2.3'
    removedIn: '2.8'
    replacement: source.toolkit.fluxcd.io/v1
    replacementSince: '2.3'
    rewrite: { unlessSet: [spec.valuesFile, spec.accessFrom] }
  - surface: api
    name: source.toolkit.fluxcd.io/v1beta2
    kinds: [Bucket]
    deprecatedIn: '2.4'
    removedIn: '2.8'
    replacement: source.toolkit.fluxcd.io/v1
    replacementSince: '2.4'
    rewrite: { unlessSet: [spec.accessFrom] }
  - surface: api
    name: source.toolkit.fluxcd.io/v1beta2
    kinds: [OCIRepository]
    deprecatedIn: '2.6'
    removedIn: '2.8'
    replacement: source.toolkit.fluxcd.io/v1
    replacementSince: '2.6'
    rewrite: true
  - surface: api
    name: kustomize.toolkit.fluxcd.io/v1beta1
    kinds: [Kustomization]
    deprecatedIn: '2.0'
    removedIn: '2.7'
    replacement: kustomize.toolkit.fluxcd.io/v1
    replacementSince: '2.0'
    rewrite: { unlessSet: [spec.patchesStrategicMerge, spec.patchesJson6902, spec.validation] }
  - surface: api
    name: kustomize.toolkit.fluxcd.io/v1beta2
    kinds: [Kustomization]
    deprecatedIn: '2.0'
    removedIn: '2.8'
    replacement: kustomize.toolkit.fluxcd.io/v1
    replacementSince: '2.0'
    rewrite: { unlessSet: [spec.patchesStrategicMerge, spec.patchesJson6902, spec.validation] }
  - surface: api
    name: helm.toolkit.fluxcd.io/v2beta1
    kinds: [HelmRelease]
    deprecatedIn: '2.2'
    removedIn: '2.7'
    replacement: helm.toolkit.fluxcd.io/v2
    replacementSince: '2.3'
    rewrite:
      {
        unlessSet:
          [
            spec.chart.spec.valuesFile,
            'spec.postRenderers[].kustomize.patchesStrategicMerge',
            'spec.postRenderers[].kustomize.patchesJson6902',
          ],
      }
  - surface: api
    name: helm.toolkit.fluxcd.io/v2beta2
    kinds: [HelmRelease]
    deprecatedIn: '2.3'
    removedIn: '2.8'
    replacement: helm.toolkit.fluxcd.io/v2
    replacementSince: '2.3'
    rewrite:
      {
        unlessSet:
          [
            spec.chart.spec.valuesFile,
            'spec.postRenderers[].kustomize.patchesStrategicMerge',
            'spec.postRenderers[].kustomize.patchesJson6902',
          ],
      }
  - surface: api
    name: notification.toolkit.fluxcd.io/v1beta1
    kinds: [Receiver]
    deprecatedIn: '2.0'
    removedIn: '2.7'
    replacement: notification.toolkit.fluxcd.io/v1
    replacementSince: '2.0'
    rewrite: { onlyIfSet: [spec.secretRef] }
  - surface: api
    name: notification.toolkit.fluxcd.io/v1beta1
    kinds: [Alert, Provider]
    deprecatedIn: '2.2'
    removedIn: '2.7'
    replacement: notification.toolkit.fluxcd.io/v1beta3
    replacementSince: '2.2'
    rewrite: true
  - surface: api
    name: notification.toolkit.fluxcd.io/v1beta2
    kinds: [Receiver]
    deprecatedIn: '2.0'
    removedIn: '2.9'
    replacement: notification.toolkit.fluxcd.io/v1
    replacementSince: '2.0'
    rewrite: { onlyIfSet: [spec.secretRef] }
  - surface: api
    name: notification.toolkit.fluxcd.io/v1beta2
    kinds: [Alert, Provider]
    deprecatedIn: '2.2'
    removedIn: '2.9'
    replacement: notification.toolkit.fluxcd.io/v1beta3
    replacementSince: '2.2'
    rewrite: true
  - surface: api
    name: [image.toolkit.fluxcd.io/v1alpha1, image.toolkit.fluxcd.io/v1alpha2]
    kinds: [ImagePolicy, ImageRepository, ImageUpdateAutomation]
    removedIn: '0.37'
    replacement: image.toolkit.fluxcd.io/v1
    replacementSince: '2.7'
  - surface: api
    name: image.toolkit.fluxcd.io/v1beta1
    kinds: [ImagePolicy, ImageRepository]
    removedIn: '2.7'
    replacement: image.toolkit.fluxcd.io/v1
    replacementSince: '2.7'
    rewrite: true
  - surface: api
    name: image.toolkit.fluxcd.io/v1beta1
    kinds: [ImageUpdateAutomation]
    deprecatedIn: '2.3'
    removedIn: '2.7'
    replacement: image.toolkit.fluxcd.io/v1
    replacementSince: '2.7'
    rewrite: { unlessSet: [spec.git.commit.messageTemplate] }
    advice: A commit message template must read .Changed, as v1 has no .Updated.
  - surface: api
    name: image.toolkit.fluxcd.io/v1beta2
    kinds: [ImagePolicy, ImageRepository]
    deprecatedIn: '2.7'
    removedIn: '2.9'
    replacement: image.toolkit.fluxcd.io/v1
    replacementSince: '2.7'
    rewrite: true
  - surface: api
    name: image.toolkit.fluxcd.io/v1beta2
    kinds: [ImageUpdateAutomation]
    deprecatedIn: '2.7'
    removedIn: '2.9'
    replacement: image.toolkit.fluxcd.io/v1
    replacementSince: '2.7'
    rewrite: { unlessSet: [spec.git.commit.messageTemplate] }
    advice: A commit message template must read .Changed, as v1 has no .Updated.
