# The gate runs in flux-system, as Flux's network policy lets only that namespace download artifacts.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hermes-check-gate
  namespace: flux-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hermes-check-gate
rules:
  - apiGroups: [kustomize.toolkit.fluxcd.io]
    resources: [kustomizations]
    verbs: [get, list]
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, list]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [buckets, externalartifacts, gitrepositories, helmcharts, helmrepositories, ocirepositories]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hermes-check-gate
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hermes-check-gate }
subjects:
  - { kind: ServiceAccount, name: hermes-check-gate, namespace: flux-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hermes-check-gate-reader
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hermes-check-reader }
subjects:
  - { kind: ServiceAccount, name: hermes-check-gate, namespace: flux-system }
---
# Helm keeps its releases in Secrets, and RBAC cannot tell them from others. So this is bound a namespace at a time.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hermes-check-releases
rules:
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list]
---
# Repeat this in each namespace that holds a gated HelmRelease, or is its storageNamespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hermes-check-releases
  namespace: default
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hermes-check-releases }
subjects:
  - { kind: ServiceAccount, name: hermes-check-gate, namespace: flux-system }
