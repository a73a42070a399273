apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cmd-params-cm
data:
  # A cached render is a cached verdict: a rollback would reuse the pass that its commit got before the cluster changed.
  # Argo CD's cache takes any shorter time for an hour.
  reposerver.repo.cache.expiration: 1s
