apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-gate
  namespace: flux-system
spec:
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./shop
  interval: 10m
  timeout: 11m
  prune: true
  # Ready only once the Job has succeeded.
  wait: true
  # A Job's template is immutable, so a new stamp replaces the Job.
  force: true
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  # The gate's own source. Only then does Flux wait for the gate to pass this very revision.
  sourceRef: { kind: GitRepository, name: flux-system }
  path: ./shop/app
  interval: 10m
  prune: true
  dependsOn:
    - name: shop-gate
