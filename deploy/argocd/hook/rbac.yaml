# Apply this once, outside any app: a PreSync hook runs before the app's own objects exist.
apiVersion: v1
kind: Namespace
metadata:
  name: hermes-check
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hermes-check-hook
  namespace: hermes-check
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hermes-check-hook
rules:
  - apiGroups: [argoproj.io]
    resources: [applications]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hermes-check-hook
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hermes-check-hook }
subjects:
  - { kind: ServiceAccount, name: hermes-check-hook, namespace: hermes-check }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hermes-check-hook-reader
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hermes-check-reader }
subjects:
  - { kind: ServiceAccount, name: hermes-check-hook, namespace: hermes-check }
