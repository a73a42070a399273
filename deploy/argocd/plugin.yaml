# The sidecar reads this file; it is not applied to a cluster.
# It has no `discover` on purpose: with the sidecar down, Argo CD renders a discovered app by itself, unchecked.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: hermes-check
spec:
  generate:
    command: [hermes-check, argocd, generate]
  parameters:
    static:
      - name: values-files
        title: Values files
        tooltip: As helm.valueFiles. A path counts from the app's folder, or with a leading / from the top of the repo.
        collectionType: array
      - name: values
        title: Values
        tooltip: As helm.values. YAML, which beats the files.
      - name: set
        title: Set
        tooltip: As helm.parameters, or Helm's --set.
        collectionType: map
      - name: set-string
        title: Set as strings
        tooltip: As helm.parameters with forceString, or Helm's --set-string.
        collectionType: map
      - name: release-name
        title: Release name
        tooltip: By default, the app's name.
      - name: skip-crds
        title: Skip CRDs
        tooltip: Leave out the chart's crds/ folder.
        itemType: boolean
      - name: recurse
        title: Recurse
        tooltip: For a folder of manifests, read its subfolders too.
        itemType: boolean
      - name: fail-on
        title: Fail on
        tooltip: The least severity that blocks. One of error (the default), warning and never.
      - name: warn-only
        title: Warn only
        tooltip: Write the verdict to the sidecar's log, and let the sync through.
        itemType: boolean
