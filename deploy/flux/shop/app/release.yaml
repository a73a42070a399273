apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: shop
  namespace: default
spec:
  url: https://charts.example.com
  interval: 1h
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: shop
  namespace: default
spec:
  interval: 10m
  chart:
    spec:
      chart: shop
      version: 1.0.0 # A range would move without a commit, and so without the gate.
      sourceRef: { kind: HelmRepository, name: shop }
