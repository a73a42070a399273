registryVersion: 1
project: kubernetes
title: Kubernetes
source: https://github.com/kubernetes/api

recognise:
  aliases: [k8s]
  repositories: [kubernetes/kubernetes]
  groups: ['']
  charts: []
  images: [kube-apiserver, siderolabs/kubelet]

deprecations:
  # API versions, from each package's prerelease-lifecycle file. An alpha version often leaves before its schedule,
  # and then the release without it stands here. A removal after 1.36 is a schedule, which can move.
  - surface: api
    name: extensions/v1beta1
    kinds: [Deployment, DaemonSet, ReplicaSet]
    deprecatedIn: '1.8'
    removedIn: '1.16'
    replacement: apps/v1
    replacementSince: '1.9'
    advice: >-
      apps/v1 needs spec.selector, which cannot change afterwards. Its defaults for the update strategy and history
      differ, so write down those that you rely on.
  - surface: api
    name: apps/v1beta1
    kinds: [Deployment, StatefulSet, ControllerRevision]
    deprecatedIn: '1.8'
    removedIn: '1.16'
    replacement: apps/v1
    replacementSince: '1.9'
    advice: >-
      apps/v1 needs spec.selector, which cannot change afterwards. Its defaults for the update strategy and history
      differ, so write down those that you rely on.
  - surface: api
    name: apps/v1beta2
    kinds: [Deployment, DaemonSet, ReplicaSet, StatefulSet, ControllerRevision]
    deprecatedIn: '1.9'
    removedIn: '1.16'
    replacement: apps/v1
    replacementSince: '1.9'
    rewrite: { onlyIfSet: [spec.selector] }
  - surface: api
    name: extensions/v1beta1
    kinds: [NetworkPolicy]
    deprecatedIn: '1.9'
    removedIn: '1.16'
    replacement: networking.k8s.io/v1
    replacementSince: '1.8'
    rewrite: true
  - surface: api
    name: extensions/v1beta1
    kinds: [PodSecurityPolicy]
    deprecatedIn: '1.11'
    removedIn: '1.16'
    advice: Use Pod Security Admission or a policy engine; policy/v1beta1 has it only until 1.25.
  - surface: api
    name: extensions/v1beta1
    kinds: [Ingress]
    deprecatedIn: '1.14'
    removedIn: '1.22'
    replacement: networking.k8s.io/v1
    replacementSince: '1.19'
    advice: >-
      In v1 each path needs a pathType, a backend is service.name and service.port, and spec.backend is
      spec.defaultBackend.
  - surface: api
    name: networking.k8s.io/v1beta1
    kinds: [Ingress]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: networking.k8s.io/v1
    replacementSince: '1.19'
    advice: >-
      In v1 each path needs a pathType, a backend is service.name and service.port, and spec.backend is
      spec.defaultBackend.
  - surface: api
    name: networking.k8s.io/v1beta1
    kinds: [IngressClass]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: networking.k8s.io/v1
    replacementSince: '1.19'
    rewrite: true
  - surface: api
    name: networking.k8s.io/v1alpha1
    kinds: [ClusterCIDR]
    deprecatedIn: '1.28'
    removedIn: '1.29'
  - surface: api
    name: networking.k8s.io/v1alpha1
    kinds: [IPAddress, ServiceCIDR]
    deprecatedIn: '1.30'
    removedIn: '1.31'
    replacement: networking.k8s.io/v1
    replacementSince: '1.33'
  - surface: api
    name: networking.k8s.io/v1beta1
    kinds: [IPAddress, ServiceCIDR]
    deprecatedIn: '1.34'
    earliestRemoval: { version: '1.37' }
    replacement: networking.k8s.io/v1
    replacementSince: '1.33'
    rewrite: true
  - surface: api
    name: admissionregistration.k8s.io/v1beta1
    kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
    deprecatedIn: '1.16'
    removedIn: '1.22'
    replacement: admissionregistration.k8s.io/v1
    replacementSince: '1.16'
    advice: v1 needs sideEffects and admissionReviewVersions, and failurePolicy defaults to Fail instead of Ignore.
  - surface: api
    name: admissionregistration.k8s.io/v1alpha1
    kinds: [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding]
    deprecatedIn: '1.29'
    removedIn: '1.32'
    replacement: admissionregistration.k8s.io/v1
    replacementSince: '1.30'
  - surface: api
    name: admissionregistration.k8s.io/v1beta1
    kinds: [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding]
    deprecatedIn: '1.31'
    removedIn: '1.34'
    replacement: admissionregistration.k8s.io/v1
    replacementSince: '1.30'
    rewrite: true
  - surface: api
    name: admissionregistration.k8s.io/v1alpha1
    kinds: [MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding]
    deprecatedIn: '1.35'
    earliestRemoval: { version: '1.38' }
    replacement: admissionregistration.k8s.io/v1
    replacementSince: '1.36'
  - surface: api
    name: admissionregistration.k8s.io/v1beta1
    kinds: [MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding]
    deprecatedIn: '1.37'
    earliestRemoval: { version: '1.40' }
    replacement: admissionregistration.k8s.io/v1
    replacementSince: '1.36'
  - surface: api
    name: apiextensions.k8s.io/v1beta1
    kinds: [CustomResourceDefinition]
    deprecatedIn: '1.16'
    removedIn: '1.22'
    replacement: apiextensions.k8s.io/v1
    replacementSince: '1.16'
    advice: v1 needs a structural schema under each of spec.versions, and prunes the fields that it does not list.
    source: https://github.com/kubernetes/apiextensions-apiserver
  - surface: api
    name: apiregistration.k8s.io/v1beta1
    kinds: [APIService]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: apiregistration.k8s.io/v1
    replacementSince: '1.10'
    rewrite: true
    source: https://github.com/kubernetes/kube-aggregator
  - surface: api
    name: [audit.k8s.io/v1alpha1, audit.k8s.io/v1beta1]
    kinds: [Policy, Event]
    deprecatedIn: '1.21'
    removedIn: '1.24'
    replacement: audit.k8s.io/v1
    replacementSince: '1.12'
    rewrite: true
    source: https://github.com/kubernetes/apiserver
  - surface: api
    name: auditregistration.k8s.io/v1alpha1
    kinds: [AuditSink]
    removedIn: '1.19'
  - surface: api
    name: authentication.k8s.io/v1beta1
    kinds: [TokenReview]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: authentication.k8s.io/v1
    replacementSince: '1.6'
    rewrite: true
  - surface: api
    name: authentication.k8s.io/v1alpha1
    kinds: [SelfSubjectReview]
    deprecatedIn: '1.29'
    removedIn: '1.32'
    replacement: authentication.k8s.io/v1
    replacementSince: '1.28'
    rewrite: true
  - surface: api
    name: authentication.k8s.io/v1beta1
    kinds: [SelfSubjectReview]
    deprecatedIn: '1.30'
    removedIn: '1.33'
    replacement: authentication.k8s.io/v1
    replacementSince: '1.28'
    rewrite: true
  - surface: api
    name: authorization.k8s.io/v1beta1
    kinds: [LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview, SubjectAccessReview]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: authorization.k8s.io/v1
    rewrite: { unlessSet: [spec.group] }
    advice: spec.group is spec.groups in v1.
  - surface: api
    name: autoscaling/v2beta1
    kinds: [HorizontalPodAutoscaler]
    deprecatedIn: '1.22'
    removedIn: '1.25'
    replacement: autoscaling/v2
    replacementSince: '1.23'
    rewrite: { unlessSet: [spec.metrics] }
    advice: >-
      Each metric states its goal under target, such as target.averageUtilization for targetAverageUtilization.
  - surface: api
    name: autoscaling/v2beta2
    kinds: [HorizontalPodAutoscaler]
    deprecatedIn: '1.23'
    removedIn: '1.26'
    replacement: autoscaling/v2
    replacementSince: '1.23'
    rewrite: true
  - surface: api
    name: batch/v2alpha1
    kinds: [CronJob]
    removedIn: '1.21'
    replacement: batch/v1
    replacementSince: '1.21'
  - surface: api
    name: batch/v1beta1
    kinds: [CronJob]
    deprecatedIn: '1.21'
    removedIn: '1.25'
    replacement: batch/v1
    replacementSince: '1.21'
    rewrite: true
  - surface: api
    name: certificates.k8s.io/v1beta1
    kinds: [CertificateSigningRequest]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: certificates.k8s.io/v1
    replacementSince: '1.19'
    advice: v1 needs spec.signerName and spec.usages.
  - surface: api
    name: certificates.k8s.io/v1alpha1
    kinds: [ClusterTrustBundle]
    deprecatedIn: '1.34'
    earliestRemoval: { version: '1.37' }
    replacement: certificates.k8s.io/v1beta1
    replacementSince: '1.33'
  - surface: api
    name: certificates.k8s.io/v1alpha1
    kinds: [PodCertificateRequest]
    removedIn: '1.35'
    replacement: certificates.k8s.io/v1beta1
    replacementSince: '1.35'
  - surface: api
    name: certificates.k8s.io/v1beta1
    kinds: [ClusterTrustBundle, PodCertificateRequest]
    deprecatedIn: '1.37'
    earliestRemoval: { version: '1.40' }
    replacement: certificates.k8s.io/v1
    replacementSince: '1.37'
  - surface: api
    name: coordination.k8s.io/v1beta1
    kinds: [Lease]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: coordination.k8s.io/v1
    replacementSince: '1.14'
    rewrite: true
  - surface: api
    name: coordination.k8s.io/v1alpha1
    kinds: [LeaseCandidate]
    removedIn: '1.32'
    replacement: coordination.k8s.io/v1beta1
    replacementSince: '1.33'
  - surface: api
    name: coordination.k8s.io/v1alpha2
    kinds: [LeaseCandidate]
    deprecatedIn: '1.35'
    earliestRemoval: { version: '1.38' }
    replacement: coordination.k8s.io/v1beta1
    replacementSince: '1.33'
  - surface: api
    name: coordination.k8s.io/v1beta1
    kinds: [LeaseCandidate]
    deprecatedIn: '1.36'
    earliestRemoval: { version: '1.39' }
  - surface: api
    name: discovery.k8s.io/v1alpha1
    kinds: [EndpointSlice]
    removedIn: '1.21'
    replacement: discovery.k8s.io/v1
    replacementSince: '1.21'
  - surface: api
    name: discovery.k8s.io/v1beta1
    kinds: [EndpointSlice]
    deprecatedIn: '1.21'
    removedIn: '1.25'
    replacement: discovery.k8s.io/v1
    replacementSince: '1.21'
    rewrite: { unlessSet: ['endpoints[].topology'] }
    advice: An endpoint's topology becomes its nodeName and zone.
  - surface: api
    name: events.k8s.io/v1beta1
    kinds: [Event]
    deprecatedIn: '1.22'
    removedIn: '1.25'
    replacement: events.k8s.io/v1
    replacementSince: '1.19'
  - surface: api
    name: flowcontrol.apiserver.k8s.io/v1alpha1
    kinds: [FlowSchema, PriorityLevelConfiguration]
    deprecatedIn: '1.20'
    removedIn: '1.21'
    replacement: flowcontrol.apiserver.k8s.io/v1
    replacementSince: '1.29'
  - surface: api
    name: flowcontrol.apiserver.k8s.io/v1beta1
    kinds: [FlowSchema, PriorityLevelConfiguration]
    deprecatedIn: '1.23'
    removedIn: '1.26'
    replacement: flowcontrol.apiserver.k8s.io/v1
    replacementSince: '1.29'
    rewrite: { unlessSet: [spec.limited.assuredConcurrencyShares] }
    advice: spec.limited.assuredConcurrencyShares is nominalConcurrencyShares in v1.
  - surface: api
    name: flowcontrol.apiserver.k8s.io/v1beta2
    kinds: [FlowSchema, PriorityLevelConfiguration]
    deprecatedIn: '1.26'
    removedIn: '1.29'
    replacement: flowcontrol.apiserver.k8s.io/v1
    replacementSince: '1.29'
    rewrite: { unlessSet: [spec.limited.assuredConcurrencyShares] }
    advice: spec.limited.assuredConcurrencyShares is nominalConcurrencyShares in v1.
  - surface: api
    name: flowcontrol.apiserver.k8s.io/v1beta3
    kinds: [FlowSchema]
    deprecatedIn: '1.29'
    removedIn: '1.32'
    replacement: flowcontrol.apiserver.k8s.io/v1
    replacementSince: '1.29'
    rewrite: true
  - surface: api
    name: flowcontrol.apiserver.k8s.io/v1beta3
    kinds: [PriorityLevelConfiguration]
    deprecatedIn: '1.29'
    removedIn: '1.32'
    replacement: flowcontrol.apiserver.k8s.io/v1
    replacementSince: '1.29'
    advice: In v1 a nominalConcurrencyShares of 0 means 0, where it meant 30.
  - surface: api
    name: node.k8s.io/v1alpha1
    kinds: [RuntimeClass]
    removedIn: '1.24'
    replacement: node.k8s.io/v1
    replacementSince: '1.20'
  - surface: api
    name: node.k8s.io/v1beta1
    kinds: [RuntimeClass]
    deprecatedIn: '1.22'
    removedIn: '1.25'
    replacement: node.k8s.io/v1
    replacementSince: '1.20'
    rewrite: true
  - surface: api
    name: policy/v1beta1
    kinds: [PodDisruptionBudget]
    deprecatedIn: '1.21'
    removedIn: '1.25'
    replacement: policy/v1
    replacementSince: '1.21'
    rewrite: { onlyIfSet: ['spec.selector.matchLabels.*', 'spec.selector.matchExpressions[]'] }
    advice: An empty selector selects every pod of the namespace in v1, where it selected none.
  - surface: api
    name: policy/v1beta1
    kinds: [PodSecurityPolicy]
    deprecatedIn: '1.21'
    removedIn: '1.25'
    advice: Use Pod Security Admission or a policy engine.
  - surface: api
    name: rbac.authorization.k8s.io/v1alpha1
    kinds: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]
    deprecatedIn: '1.17'
    removedIn: '1.23'
    replacement: rbac.authorization.k8s.io/v1
    replacementSince: '1.8'
    rewrite: { unlessSet: ['subjects[].apiVersion'] }
    advice: A subject's apiVersion is apiGroup in v1.
  - surface: api
    name: rbac.authorization.k8s.io/v1beta1
    kinds: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]
    deprecatedIn: '1.17'
    removedIn: '1.22'
    replacement: rbac.authorization.k8s.io/v1
    replacementSince: '1.8'
    rewrite: true
  - surface: api
    name: resource.k8s.io/v1alpha1
    kinds: [PodScheduling, ResourceClaim, ResourceClaimTemplate, ResourceClass]
    removedIn: '1.27'
    advice: Dynamic resource allocation was redesigned; see resource.k8s.io/v1.
  - surface: api
    name: resource.k8s.io/v1alpha2
    kinds:
      [
        PodSchedulingContext,
        ResourceClaim,
        ResourceClaimParameters,
        ResourceClaimTemplate,
        ResourceClass,
        ResourceClassParameters,
        ResourceSlice,
      ]
    removedIn: '1.31'
    advice: Dynamic resource allocation was redesigned; see resource.k8s.io/v1.
  - surface: api
    name: resource.k8s.io/v1alpha3
    kinds: [PodSchedulingContext]
    removedIn: '1.32'
  - surface: api
    name: resource.k8s.io/v1alpha3
    kinds: [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice]
    removedIn: '1.34'
    replacement: resource.k8s.io/v1
    replacementSince: '1.34'
  - surface: api
    name: resource.k8s.io/v1alpha3
    kinds: [DeviceTaintRule]
    deprecatedIn: '1.36'
    earliestRemoval: { version: '1.39' }
    replacement: resource.k8s.io/v1beta2
    replacementSince: '1.36'
  - surface: api
    name: resource.k8s.io/v1beta1
    kinds: [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice]
    deprecatedIn: '1.35'
    earliestRemoval: { version: '1.38' }
    replacement: resource.k8s.io/v1
    replacementSince: '1.34'
  - surface: api
    name: resource.k8s.io/v1beta2
    kinds: [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice]
    deprecatedIn: '1.36'
    earliestRemoval: { version: '1.39' }
    replacement: resource.k8s.io/v1
    replacementSince: '1.34'
    rewrite: true
  - surface: api
    name: resource.k8s.io/v1beta2
    kinds: [DeviceTaintRule]
    deprecatedIn: '1.39'
    earliestRemoval: { version: '1.42' }
    replacement: resource.k8s.io/v1
    replacementSince: '1.37'
  - surface: api
    name: resource.k8s.io/v1alpha3
    kinds: [ResourcePoolStatusRequest]
    deprecatedIn: '1.39'
    earliestRemoval: { version: '1.42' }
  - surface: api
    name: scheduling.k8s.io/v1alpha1
    kinds: [PriorityClass]
    deprecatedIn: '1.14'
    removedIn: '1.23'
    replacement: scheduling.k8s.io/v1
    replacementSince: '1.14'
    rewrite: true
  - surface: api
    name: scheduling.k8s.io/v1beta1
    kinds: [PriorityClass]
    deprecatedIn: '1.14'
    removedIn: '1.22'
    replacement: scheduling.k8s.io/v1
    replacementSince: '1.14'
    rewrite: true
  - surface: api
    name: scheduling.k8s.io/v1alpha1
    kinds: [Workload]
    removedIn: '1.36'
    replacement: scheduling.k8s.io/v1beta1
    replacementSince: '1.37'
    advice: 1.36 has it only in scheduling.k8s.io/v1alpha2.
  - surface: api
    name: scheduling.k8s.io/v1alpha2
    kinds: [PodGroup, Workload]
    removedIn: '1.37'
    replacement: scheduling.k8s.io/v1beta1
    replacementSince: '1.37'
  - surface: api
    name: settings.k8s.io/v1alpha1
    kinds: [PodPreset]
    removedIn: '1.20'
  - surface: api
    name: storage.k8s.io/v1alpha1
    kinds: [CSIStorageCapacity]
    deprecatedIn: '1.21'
    removedIn: '1.24'
    replacement: storage.k8s.io/v1
    replacementSince: '1.24'
  - surface: api
    name: storage.k8s.io/v1alpha1
    kinds: [VolumeAttachment]
    deprecatedIn: '1.21'
    removedIn: '1.23'
    replacement: storage.k8s.io/v1
    replacementSince: '1.13'
  - surface: api
    name: storage.k8s.io/v1alpha1
    kinds: [VolumeAttributesClass]
    deprecatedIn: '1.32'
    removedIn: '1.35'
    replacement: storage.k8s.io/v1
    replacementSince: '1.34'
    rewrite: true
  - surface: api
    name: storage.k8s.io/v1beta1
    kinds: [CSIDriver]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: storage.k8s.io/v1
    replacementSince: '1.18'
    rewrite: true
  - surface: api
    name: storage.k8s.io/v1beta1
    kinds: [CSINode]
    deprecatedIn: '1.17'
    removedIn: '1.22'
    replacement: storage.k8s.io/v1
    replacementSince: '1.17'
    rewrite: true
  - surface: api
    name: storage.k8s.io/v1beta1
    kinds: [StorageClass]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: storage.k8s.io/v1
    replacementSince: '1.6'
    rewrite: true
  - surface: api
    name: storage.k8s.io/v1beta1
    kinds: [VolumeAttachment]
    deprecatedIn: '1.19'
    removedIn: '1.22'
    replacement: storage.k8s.io/v1
    replacementSince: '1.13'
    rewrite: true
  - surface: api
    name: storage.k8s.io/v1beta1
    kinds: [CSIStorageCapacity]
    deprecatedIn: '1.24'
    removedIn: '1.27'
    replacement: storage.k8s.io/v1
    replacementSince: '1.24'
    rewrite: true
  - surface: api
    name: storage.k8s.io/v1beta1
    kinds: [VolumeAttributesClass]
    deprecatedIn: '1.34'
    earliestRemoval: { version: '1.37' }
    replacement: storage.k8s.io/v1
    replacementSince: '1.34'
    rewrite: true
  - surface: api
    name: storagemigration.k8s.io/v1alpha1
    kinds: [StorageVersionMigration]
    deprecatedIn: '1.33'
    removedIn: '1.35'
    replacement: storagemigration.k8s.io/v1beta1
    replacementSince: '1.35'
  - surface: api
    name: storagemigration.k8s.io/v1beta1
    kinds: [StorageVersionMigration]
    deprecatedIn: '1.37'
    earliestRemoval: { version: '1.40' }
    replacement: storagemigration.k8s.io/v1
    replacementSince: '1.37'
  - surface: api
    name: v1
    kinds: [Endpoints]
    deprecatedIn: '1.33'
    replacement: discovery.k8s.io/v1
    replacementKind: EndpointSlice
    replacementSince: '1.21'
  - surface: api
    name: v1
    kinds: [ComponentStatus]
    deprecatedIn: '1.19'

  # Fields
  - surface: field
    name: spec.topologyKeys
    kinds: [Service]
    deprecatedIn: '1.21'
    removedIn: '1.22'
  - surface: field
    name: spec.loadBalancerIP
    kinds: [Service]
    deprecatedIn: '1.24'
    advice: Use the annotation that your load balancer's controller offers.
  - surface: field
    name: spec.trafficDistribution
    kinds: [Service]
    equals: PreferClose
    deprecatedIn: '1.35'
    replacement: PreferSameZone
    replacementSince: '1.34'
    rewrite: true
  - surface: field
    name: spec.externalIPs
    kinds: [Service]
    deprecatedIn: '1.36'
    earliestRemoval: { version: '1.43' }
    advice: It may be off by default from 1.40. Use a LoadBalancer Service or Gateway API.
    source: https://github.com/kubernetes/website/blob/main/content/en/blog/_posts/2026/deprecation-of-service-externalips.md
  - surface: field
    name: spec.serviceAccount
    kinds: [Pod]
    unlessSet: [spec.serviceAccountName]
    replacement: spec.serviceAccountName
    rewrite: true
  - surface: field
    name: 'spec.resourceClaims[].source'
    kinds: [Pod]
    removedIn: '1.31'
    advice: Put resourceClaimName or resourceClaimTemplateName on the entry itself.
  - surface: field
    name: spec.workloadRef
    kinds: [Pod]
    removedIn: '1.36'
  - surface: field
    name: spec.persistentVolumeReclaimPolicy
    kinds: [PersistentVolume]
    equals: Recycle
    advice: Use dynamic provisioning.
  - surface: field
    name: spec.externalID
    kinds: [Node]
    advice: Kubernetes does not read it.
  - surface: field
    name: spec.configSource
    kinds: [Node]
    advice: Kubelets no longer read it. Give them a configuration file.

  # Node labels. The server also warns of app.kubernetes.io/created-by in a node selector. It is left out, since a label
  # is looked for on every object, and most that carry it are no Nodes.
  - surface: label
    name: beta.kubernetes.io/os
    deprecatedIn: '1.14'
    replacement: kubernetes.io/os
    replacementSince: '1.14'
    rewrite: true
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/node/util.go
  - surface: label
    name: beta.kubernetes.io/arch
    deprecatedIn: '1.14'
    replacement: kubernetes.io/arch
    replacementSince: '1.14'
    rewrite: true
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/node/util.go
  - surface: label
    name: beta.kubernetes.io/instance-type
    deprecatedIn: '1.17'
    replacement: node.kubernetes.io/instance-type
    replacementSince: '1.17'
    rewrite: true
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/node/util.go
  - surface: label
    name: failure-domain.beta.kubernetes.io/zone
    deprecatedIn: '1.17'
    replacement: topology.kubernetes.io/zone
    replacementSince: '1.17'
    rewrite: true
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/node/util.go
  - surface: label
    name: failure-domain.beta.kubernetes.io/region
    deprecatedIn: '1.17'
    replacement: topology.kubernetes.io/region
    replacementSince: '1.17'
    rewrite: true
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/node/util.go
  - surface: label
    name: node-role.kubernetes.io/master
    replacement: node-role.kubernetes.io/control-plane
    advice: Check which of the two your nodes carry.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/node/util.go
  - surface: label
    name: scheduler.alpha.kubernetes.io/preferAvoidPods
    deprecatedIn: '1.22'
    advice: Use taints and tolerations.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/node/util.go

  # Annotations
  - surface: annotation
    name: seccomp.security.alpha.kubernetes.io/pod
    kinds: [Pod]
    unlessSet: [spec.securityContext.seccompProfile]
    deprecatedIn: '1.19'
    removedIn: '1.27'
    advice: Set the pod's securityContext.seccompProfile.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: annotation
    name: 'container.seccomp.security.alpha.kubernetes.io/*'
    kinds: [Pod]
    unlessSet: [spec.securityContext.seccompProfile, 'spec.containers[].securityContext.seccompProfile']
    deprecatedIn: '1.19'
    removedIn: '1.27'
    advice: Set the container's securityContext.seccompProfile.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: annotation
    name: 'container.apparmor.security.beta.kubernetes.io/*'
    kinds: [Pod]
    unlessSet: [spec.securityContext.appArmorProfile, 'spec.containers[].securityContext.appArmorProfile']
    deprecatedIn: '1.30'
    advice: Set securityContext.appArmorProfile.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: annotation
    name: scheduler.alpha.kubernetes.io/critical-pod
    kinds: [Pod]
    unlessSet: [spec.priorityClassName]
    removedIn: '1.16'
    advice: Set priorityClassName.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: annotation
    name: [security.alpha.kubernetes.io/sysctls, security.alpha.kubernetes.io/unsafe-sysctls]
    kinds: [Pod]
    unlessSet: [spec.securityContext.sysctls]
    removedIn: '1.11'
    advice: Set securityContext.sysctls.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: annotation
    name: kubernetes.io/ingress.class
    kinds: [Ingress]
    unlessSet: [spec.ingressClassName]
    deprecatedIn: '1.18'
    advice: Set spec.ingressClassName, if your ingress controller reads it.
  - surface: annotation
    name: service.kubernetes.io/topology-aware-hints
    kinds: [Service]
    deprecatedIn: '1.27'
    replacement: service.kubernetes.io/topology-mode
    replacementSince: '1.27'
    rewrite: true
  - surface: annotation
    name: kubernetes.io/enforce-mountable-secrets
    kinds: [ServiceAccount]
    deprecatedIn: '1.32'
    advice: Keep Secrets apart with separate namespaces.
  - surface: annotation
    name: volume.beta.kubernetes.io/storage-class
    kinds: [PersistentVolumeClaim, PersistentVolume]
    deprecatedIn: '1.8'
    advice: Set spec.storageClassName to the same class.
  - surface: annotation
    name: volume.beta.kubernetes.io/mount-options
    kinds: [PersistentVolume]
    deprecatedIn: '1.31'
    advice: List the options in spec.mountOptions.

  # Volume types that stop working. The field stays in the API, so the manifest applies and the pod then fails.
  - surface: volume
    name: gitRepo
    deprecatedIn: '1.11'
    removedIn: '1.33'
    afterRemoval: fails
    advice: >-
      Clone into an emptyDir with an init container or git-sync. A feature gate brings it back only until 1.35.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: volume
    name: photonPersistentDisk
    deprecatedIn: '1.11'
    removedIn: '1.16'
    afterRemoval: fails
    advice: Move the data to a volume of a CSI driver.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: volume
    name: scaleIO
    deprecatedIn: '1.16'
    removedIn: '1.22'
    afterRemoval: fails
    advice: Move the data to a volume of a CSI driver.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: volume
    name: [flocker, quobyte, storageos]
    deprecatedIn: '1.22'
    removedIn: '1.25'
    afterRemoval: fails
    advice: Move the data to a volume of a CSI driver.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: volume
    name: glusterfs
    deprecatedIn: '1.25'
    removedIn: '1.26'
    afterRemoval: fails
    advice: Move the data to a volume of a CSI driver.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go
  - surface: volume
    name: [cephfs, rbd]
    deprecatedIn: '1.28'
    removedIn: '1.31'
    afterRemoval: fails
    advice: Move the data to a volume of a CSI driver.
    source: https://github.com/kubernetes/kubernetes/blob/master/pkg/api/pod/warnings.go

  # Volume types that are redirected to a CSI driver
  - surface: volume
    name: awsElasticBlockStore
    deprecatedIn: '1.19'
    removedIn: '1.27'
    afterRemoval: works
    advice: It keeps working where the CSI driver ebs.csi.aws.com is installed.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
  - surface: volume
    name: azureDisk
    deprecatedIn: '1.19'
    removedIn: '1.27'
    afterRemoval: works
    advice: It keeps working where the CSI driver disk.csi.azure.com is installed.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
  - surface: volume
    name: azureFile
    deprecatedIn: '1.21'
    advice: It keeps working where the CSI driver file.csi.azure.com is installed.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
  - surface: volume
    name: cinder
    deprecatedIn: '1.11'
    removedIn: '1.26'
    afterRemoval: works
    advice: It keeps working where the CSI driver cinder.csi.openstack.org is installed.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
  - surface: volume
    name: gcePersistentDisk
    deprecatedIn: '1.17'
    removedIn: '1.28'
    afterRemoval: works
    advice: It keeps working where the CSI driver pd.csi.storage.gke.io is installed.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
  - surface: volume
    name: vsphereVolume
    advice: It keeps working where the CSI driver csi.vsphere.vmware.com is installed.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
  - surface: volume
    name: portworxVolume
    advice: It keeps working where the CSI driver pxd.portworx.com is installed.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
  - surface: volume
    name: flexVolume
    advice: Use a CSI driver.
    source: https://github.com/kubernetes/website/blob/main/content/en/docs/concepts/storage/volumes.md
