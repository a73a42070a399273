# A large repo's audit, split over a matrix. Copy to .github/workflows/, and replace OWNER.
name: hermes-check
on: pull_request

permissions:
  contents: read

concurrency:
  group: hermes-check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      # The merge decides. A shard that wrote no report fails there.
      - continue-on-error: true
        uses: OWNER/hermes-check@v0.1.0
        with:
          args: --shard ${{ matrix.shard }}/${{ strategy.job-total }} -o json=${{ runner.temp }}/${{ matrix.shard }}.json
          comment: 'false'
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/${{ matrix.shard }}.json
          overwrite: true

  verdict:
    needs: shard
    # A skipped job would count as a passed check.
    if: always()
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - uses: OWNER/hermes-check@v0.1.0
        with:
          merge: shards
