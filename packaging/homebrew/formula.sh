#!/usr/bin/env bash
# formula.sh OWNER/REPOSITORY SHA256SUMS
# Prints the Homebrew formula for the archives that SHA256SUMS lists, once they are attached to the tag vVERSION there.
set -euo pipefail
if [[ $# != 2 || ! $1 =~ ^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$ ]]; then
    echo "usage: formula.sh OWNER/REPOSITORY SHA256SUMS" >&2
    exit 2
fi
home=https://github.com/$1
sums=$2
version=$(sed -n 's/.* catscan-\(.*\)-macos-arm64\.tar\.gz$/\1/p' "$sums")

# download TARGET
download() {
    local archive=catscan-$version-$1.tar.gz checksum
    checksum=$(awk -v archive="$archive" '$2 == archive { print $1 }' "$sums")
    if [[ -z $checksum ]]; then
        echo "$sums has no archive for $1" >&2
        exit 1
    fi
    printf 'url "%s"\n      sha256 "%s"' "$home/releases/download/v$version/$archive" "$checksum"
}
macos_arm=$(download macos-arm64)
macos_intel=$(download macos-x86_64)
linux_arm=$(download linux-arm64)
linux_intel=$(download linux-x86_64)

cat <<FORMULA
class Catscan < Formula
  desc "Says which Objective-C category method runs, from Mach-O files"
  homepage "$home"
  version "$version"

  on_macos do
    on_arm do
      $macos_arm
    end
    on_intel do
      $macos_intel
    end
  end

  on_linux do
    on_arm do
      $linux_arm
    end
    on_intel do
      $linux_intel
    end
  end

  def install
    bin.install "bin/catscan"
    man1.install "share/man/man1/catscan.1"
    bash_completion.install "share/bash-completion/completions/catscan"
    zsh_completion.install "share/zsh/site-functions/_catscan"
    doc.install Dir["share/doc/catscan/*"]
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/catscan --version")
    assert_match "no Objective-C classes", shell_output("#{bin}/catscan categories #{bin}/catscan") if OS.mac?
  end
end
FORMULA
