# Add this folder to `components` in the kustomization that installs Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - ../reader
  - rbac.yaml
patches:
  - path: repo-server-patch.yaml
  - path: params-patch.yaml
