# The gate of the app in app/.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: flux-system
resources:
  - job.yaml
# The stamp. Its name has a hash of these files, so a change to any of them makes a new Job.
# List every file that the app is built from; the gate blocks if one is missing.
configMapGenerator:
  - name: shop-stamp
    options:
      # The app's variables are not the gate's, and one that Flux does not know would fail it.
      annotations: { kustomize.toolkit.fluxcd.io/substitute: disabled }
    files:
      - .hermes-check.yaml
      - app/kustomization.yaml
      - app/release.yaml
