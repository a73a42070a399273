# The one spelling that both Helm 3 and Helm 4 load.
name: hermes-check
version: 0.1.0
usage: tell what an upgrade will break, before it does
description: Takes the arguments of `helm upgrade` and gives one verdict on the upgrade. It never writes to the cluster.
command: $HELM_PLUGIN_DIR/bin/helm-plugin
hooks:
  install: '"$HELM_PLUGIN_DIR/bin/helm-plugin" --setup'
  update: '"$HELM_PLUGIN_DIR/bin/helm-plugin" --setup'
