# The sidecar's rights. A pod has one service account, but only the sidecar mounts its token.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hermes-check-sidecar
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, appprojects]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hermes-check-sidecar
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hermes-check-sidecar }
subjects:
  - { kind: ServiceAccount, name: argocd-repo-server, namespace: argocd }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hermes-check-sidecar-reader
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hermes-check-reader }
subjects:
  - { kind: ServiceAccount, name: argocd-repo-server, namespace: argocd }
