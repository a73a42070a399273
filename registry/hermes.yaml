registryVersion: 1
project: hermes
title: Hermes operator
source: https://github.com/paperclipinc/hermes-operator/blob/main/docs/deprecations.md

recognise:
  aliases: [hermes-operator]
  repositories: [paperclipinc/hermes-operator]
  groups: [hermes.agent]
  shortNames: { HermesInstance: [hi, hermes], HermesSelfConfig: [hsc], HermesClusterDefaults: [hcd] }
  charts: [{ name: hermes-operator }]
  images: [hermes-operator]

policy:
  surfaces:
    api: { steps: [changelog, table], removal: major }
    field: { steps: [source-marker, schema-description, warning, changelog, table], removal: major }
    rbac-verb: { steps: [changelog, table], removal: major }
    condition: { steps: [changelog, table], removal: minor }
    reason: { steps: [changelog, table], removal: minor }
    warning: { steps: [changelog, table], removal: minor }
    values-key: { steps: [warning, changelog, table], removal: minor, renameWindow: lead-time }
    flag: { steps: [warning, changelog, table], removal: minor, renameWindow: lead-time }
    metric: { steps: [warning, changelog, table], removal: minor, renameWindow: { minors: 1 } }
    metric-label: { steps: [warning, changelog, table], removal: minor, renameWindow: { minors: 1 } }
  leadTime: { minors: 2, months: 6 }
  majorWaivesLeadTime: true
  minorIsMajorBeforeOne: true
  removalCommit: 'feat!:'
  removalSteps: [changelog, table]
  reservedForMajor:
    - default-changed
    - required-added
    - type-changed
    - validation-tightened
    - rbac-verb-removed
    - finalizer-renamed
    - short-name-removed
  closeToRemoval: 2
  strictVariable: HERMES_OPERATOR_FAIL_ON_DEPRECATED
  files: { changelog: CHANGELOG.md, deprecations: docs/deprecations.md }

deprecations:
  - surface: field
    name: spec.runtime
    kinds: [HermesInstance]
    deprecatedIn: 0.1.19
    deprecatedOn: 2026-07-28
    earliestRemoval: { version: 0.3.0, date: 2027-01-01 }
    advice: The operator ignores it from 0.1.19 on. Delete it, and put the packages that it lists into the agent image.
