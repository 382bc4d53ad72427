#!/usr/bin/env bash
# Rebuilds the companion: a stripped image with merged categories, and its link map and DWARF file.
set -euo pipefail
cd "$(dirname "$0")"
tools=${CATSCAN_LLVM_TOOLS:-/usr/lib/llvm-19/bin}
trap 'rm -rf collide.o companion.dSYM' EXIT
"$tools/clang" -target arm64-apple-ios15 -g -fdebug-compilation-dir=. -w -c ../encodings/src/collide.m -o collide.o
"$tools/ld64.lld" -arch arm64 -platform_version ios 15.0 15.0 -no_adhoc_codesign -objc_category_merging -oso_prefix . \
    -map companion.map collide.o ../demo/system.tbd -o companion
"$tools/dsymutil" companion
cp companion.dSYM/Contents/Resources/DWARF/companion companion.dwarf
"$tools/llvm-strip" -x -S companion
chmod 644 companion companion.dwarf
