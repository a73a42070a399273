- id: hermes-check
  name: hermes-check
  description: Audits what a commit changes in a Flux or Argo CD repo. Needs Node, npm, Helm and git on PATH.
  entry: deploy/ci/pre-commit.sh
  language: script
  pass_filenames: false
  # A deleted file can prune a release, and pre-commit's file filters never see deletions.
  always_run: true
