# Copy to .github/workflows/, and replace OWNER.
name: hermes-check
on: pull_request

permissions:
  contents: read
  pull-requests: write

# An older push must not overwrite a newer one's comment.
concurrency:
  group: hermes-check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: audit
        uses: OWNER/hermes-check@v0.1.0
      - if: ${{ !cancelled() && steps.audit.outputs.reports }}
        uses: actions/upload-artifact@v4
        with:
          name: hermes-check
          path: ${{ steps.audit.outputs.reports }}
