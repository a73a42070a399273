# The hook's rights. job.yaml goes into each app.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../reader
  - rbac.yaml
