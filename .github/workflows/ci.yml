name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: scripts/run
      - run: scripts/test
      - name: Accept the demo's findings
        run: |
          build/catscan check build/Demo.app --write-baseline build/baseline.json
          echo "$PWD/build" >>"$GITHUB_PATH"
      - uses: ./
        with:
          path: build/Demo.app
          baseline: build/baseline.json

  archives:
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-24.04
    # The dependencies' sources come from a Debian mirror.
    container: debian:13
    env:
      CATSCAN_RELEASE_CACHE: /var/cache/catscan-release
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl bzip2 git zstd
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: ${{ env.CATSCAN_RELEASE_CACHE }}
          key: release-${{ hashFiles('packaging/**') }}
      - run: scripts/release
      - run: packaging/homebrew/formula.sh "$GITHUB_REPOSITORY" dist/SHA256SUMS >dist/catscan.rb
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  # Each program is cross-compiled, so this is the first time that it runs on its own system.
  try:
    needs: archives
    strategy:
      matrix:
        include:
          - {os: macos-15, target: macos-arm64}
          - {os: macos-15-intel, target: macos-x86_64}
          - {os: ubuntu-24.04, target: linux-x86_64}
          - {os: ubuntu-24.04-arm, target: linux-arm64}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: packaging/try_archive.sh "dist/catscan-${GITHUB_REF_NAME#v}-${{ matrix.target }}.tar.gz"

  publish:
    needs: [test, try]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
