name: hermes-check
description: Audits the Helm, Argo CD and Flux upgrades in a pull request, and keeps one comment up to date.
branding:
  icon: shield
  color: green

inputs:
  path:
    description: The repo, or a folder of it.
    default: .
  base:
    description: The commit that the change is to be merged into. When it is empty, `args` choose the audit's mode.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  args:
    description: More flags for hermes-check, split at white space. Quotes and wildcards mean nothing.
    default: ''
  merge:
    description: A folder of shards' JSON reports, to merge in place of an audit.
    default: ''
  fix:
    description: Whether to push the values that `--fix` rewrites, if they pass. It needs `contents` to be `write`.
    default: 'false'
  comment:
    description: Whether to keep a comment on the pull request. It needs the permission `pull-requests` to be `write`.
    default: 'true'
  comment-key:
    description: Tells this check's comment from another's on the same pull request.
    default: default
  token:
    description: The token for the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: '`pass`, `fail` or `incomplete`.'
    value: ${{ steps.check.outputs.verdict }}
  reports:
    description: The folder with report.json, report.md, report.sarif and report.html.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: check
      name: Check
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_FIX: ${{ inputs.fix }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        PULL_REQUEST_BRANCH: ${{ github.event.pull_request.head.ref }}
        PULL_REQUEST_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: '"$GITHUB_ACTION_PATH/deploy/ci/github/check.sh"'

    - name: Comment
      if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        COMMENT_KEY: ${{ inputs.comment-key }}
        REPORTS: ${{ steps.check.outputs.reports }}
      run: node "$GITHUB_ACTION_PATH/deploy/ci/github/comment.mjs" "$REPORTS/report.md"

    - name: Decide
      shell: bash
      env:
        EXIT_CODE: ${{ steps.check.outputs.exit-code }}
      run: exit "$EXIT_CODE"
