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

  npm:
    needs: publish
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: ubuntu-latest
      - name: Publish the package that the release holds
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "${NPM_TOKEN:?set the secret NPM_TOKEN}"
          case "$GITHUB_REF_NAME" in *-*) tag=next ;; *) tag=latest ;; esac
          npm publish --tag "$tag" "./hermes-check-npm-${GITHUB_REF_NAME#v}.tgz"

  image:
    needs: publish
    strategy:
      matrix:
        # The sidecar renders with Argo CD's own Helm, so each minor release of Argo CD has its image.
        argocd: [v3.4.3, v3.5.1]
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Build and push the image
        env:
          ARGOCD_VERSION: ${{ matrix.argocd }}
          IMAGE: ${{ vars.IMAGE }}
          REGISTRY_USER: ${{ secrets.REGISTRY_USER || github.actor }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN || github.token }}
        run: |
          : "${IMAGE:?set the variable IMAGE to the full name of the image, without a tag}"
          minor=${ARGOCD_VERSION%.*}
          docker login --username "$REGISTRY_USER" --password-stdin "${IMAGE%%/*}" <<< "$REGISTRY_TOKEN"
          docker buildx build --push --platform linux/amd64,linux/arm64 --file deploy/Dockerfile \
            --build-arg ARGOCD_VERSION --tag "$IMAGE:${GITHUB_REF_NAME#v}-argocd${minor#v}" .
