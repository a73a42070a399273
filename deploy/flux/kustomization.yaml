# The gate's rights. kustomizations.yaml and shop/ are an example to copy for each app.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../reader
  - rbac.yaml
