name: Release
on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  build:
    needs: test
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Hold the tag against the version
        run: |
          version=$(node --print 'require("./package.json").version')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, and package.json says $version" >&2
            exit 1
          fi
      - run: npm ci --no-audit --no-fund
      - name: Build this platform's archive
        run: |
          npm run archive -- --executable
          release/hermes-check version
      - name: Build the archive and the package for any platform
        if: matrix.os == 'ubuntu-latest'
        run: |
          npm run archive
          mv "$(npm pack --silent)" "release/hermes-check-npm-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: release/*.tgz

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.tgz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes -- *.tgz SHA256SUMS
