#!/bin/sh
# try_archive.sh ARCHIVE
# Unpacks a release archive, and has its program do the main job on a committed file. It needs only sh, tar and gzip.
set -eu
testdata=$(cd "$(dirname "$0")/../testdata" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xzf "$1" -C "$work" --strip-components 1

fail() {
    echo "$1" >&2
    exit 1
}

for file in man/man1/catscan.1 bash-completion/completions/catscan zsh/site-functions/_catscan doc/catscan/licences/llvm-LICENSE.TXT; do
    [ -s "$work/share/$file" ] || fail "the archive has no share/$file"
done

# expect TEXT ARGUMENT...
expect() {
    text=$1
    shift
    "$work/bin/catscan" "$@" >"$work/output" 2>&1 || true
    grep -qF -e "$text" "$work/output" || fail "catscan $* does not say '$text', but: $(cat "$work/output")"
}

tar -czf "$work/code.tar.gz" -C "$testdata/code" arm64e-Os
expect '-[Local clash] runs -[Local(B) clash]' why "$testdata/encodings/bin/arm64e-format12" '-[Local clash]'
expect '[category-conflict]' check "$testdata/encodings/bin/armv7"
expect '4 hooks on 4 methods' swizzles "$work/code.tar.gz"
# That is thrown and caught, which takes the linker's unwind tables.
expect 'catscan: error: ' categories "$testdata/damaged/truncated.a"
expect 'drawFinding' report "$testdata/code/arm64e-Os" -o /dev/stdout
echo "The archive works."
