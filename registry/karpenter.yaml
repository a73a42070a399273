registryVersion: 1
project: karpenter
title: Karpenter
source: https://github.com/aws/karpenter-provider-aws/blob/main/website/content/en/preview/upgrading/upgrade-guide.md

recognise:
  repositories: [aws/karpenter-provider-aws, aws/karpenter]
  groups: [karpenter.sh, karpenter.k8s.aws]
  charts: [{ name: karpenter }, { name: karpenter-crd }]
  images: [karpenter/controller]

deprecations:
  - surface: api
    name: karpenter.sh/v1alpha5
    kinds: [Provisioner]
    removedIn: '0.33'
    replacement: karpenter.sh/v1
    replacementKind: NodePool
    replacementSince: '1.0'
    advice: The alpha kinds need converting, which 0.32 allows by running both.
  - surface: api
    name: karpenter.sh/v1alpha5
    kinds: [Machine]
    removedIn: '0.33'
    replacement: karpenter.sh/v1
    replacementKind: NodeClaim
    replacementSince: '1.0'
    advice: The alpha kinds need converting, which 0.32 allows by running both.
  - surface: api
    name: karpenter.k8s.aws/v1alpha1
    kinds: [AWSNodeTemplate]
    removedIn: '0.33'
    replacement: karpenter.k8s.aws/v1
    replacementKind: EC2NodeClass
    replacementSince: '1.0'
    advice: The alpha kinds need converting, which 0.32 allows by running both.
  - surface: api
    name: karpenter.sh/v1beta1
    kinds: [NodePool, NodeClaim]
    removedIn: '1.1'
    replacement: karpenter.sh/v1
    replacementSince: '1.0'
    advice: >-
      Fields moved on the way to v1: the kubelet settings go to the EC2NodeClass, which also needs amiSelectorTerms.
  - surface: api
    name: karpenter.k8s.aws/v1beta1
    kinds: [EC2NodeClass]
    removedIn: '1.1'
    replacement: karpenter.k8s.aws/v1
    replacementSince: '1.0'
    advice: >-
      Fields moved on the way to v1: the kubelet settings go to the EC2NodeClass, which also needs amiSelectorTerms.
  - surface: annotation
    name: [karpenter.sh/do-not-evict, karpenter.sh/do-not-consolidate]
    deprecatedIn: '0.32'
    removedIn: '1.0'
    replacement: karpenter.sh/do-not-disrupt
    replacementSince: '0.32'
    rewrite: true
  - surface: label
    name: karpenter.sh/provisioner-name
    deprecatedIn: '0.32'
    replacement: karpenter.sh/nodepool
    replacementSince: '0.32'
    advice: Nodes carry the new label once a NodePool makes them.
