#!/usr/bin/env bash
# Downloads the runner's archive from the release $VERSION of $REPOSITORY, and puts catscan on the job's PATH.
set -euo pipefail
case $RUNNER_OS-$RUNNER_ARCH in
macOS-ARM64) target=macos-arm64 ;;
macOS-X64) target=macos-x86_64 ;;
Linux-ARM64) target=linux-arm64 ;;
Linux-X64) target=linux-x86_64 ;;
*)
    echo "catscan has no release for $RUNNER_OS on $RUNNER_ARCH" >&2
    exit 2
    ;;
esac
cd "$(mktemp -d "$RUNNER_TEMP/catscan.XXXXXX")"
gh release download ${VERSION:+"$VERSION"} --repo "$REPOSITORY" --pattern "catscan-*-$target.tar.gz" --pattern SHA256SUMS
grep -e "-$target.tar.gz" SHA256SUMS | shasum -a 256 --check --quiet
tar -xzf catscan-*.tar.gz --strip-components 1
echo "$PWD/bin" >>"$GITHUB_PATH"
