name: CI
on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        # The oldest that package.json allows, and the one that releases are built with.
        node: ['20.19.0', '22']
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v2
      # As root, since the tests install Debian packages and make network namespaces.
      - run: sudo --preserve-env env "PATH=$PATH" .ci/run

  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # The packages in the bundle are devDependencies, so users' own audits do not see them.
      - run: npm audit --package-lock-only --include=dev --audit-level=moderate
