registryVersion: 1
project: halos
title: Halos
source: https://github.com/dshakes/halos/blob/main/CHANGELOG.md

recognise:
  repositories: [dshakes/halos]
  groups: [halos.dev]
  charts: [{ name: halos, versionFrom: appVersion }]

components:
  - { name: halo, variables: [HALOS_VERSION], actions: [dshakes/halos] }
  - { name: halo-server, images: [halo-server] }
  # These two read only snapshots and release manifests, never policy documents.
  - { name: halo-proxy, images: [halo-proxy] }
  - { name: halod }

policy:
  surfaces:
    api: { steps: [warning], removal: api-version }
    field: { steps: [warning], removal: api-version }
  leadTime: { minors: 1 }
  frozenApiVersions: [halos.dev/v1]
  oneFindingPerFile: true
  skew:
    upgradeFirst: [halo, halo-server]
    note: >-
      The first release built after halo and halo-server are upgraded gets a new content digest though the policy is
      the same, migrated or not.
  files:
    changelog: CHANGELOG.md
    schemas: ['schemas/*.schema.json', 'schemas/v1alpha1/*.schema.json']

deprecations:
  - surface: api
    name: halos.dev/v1alpha1
    kinds: [Halos, Gateway, Profile, Ring, Experiment, Toggle, Rollout]
    deprecatedIn: 0.1.0
    deprecatedOn: 2026-10-02
    earliestRemoval: { apiVersion: halos.dev/v2 }
    replacement: halos.dev/v1
    replacementSince: 0.1.0
    alias: true
    rewrite: true
