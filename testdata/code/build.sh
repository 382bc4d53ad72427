#!/usr/bin/env bash
# Rebuilds the arm64e fixtures, which lld cannot link. Needs LD64, and clang 22 to sign Objective-C's pointers.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
for level in O0 Os; do
    for source in associations swizzling; do
        "${CLANG_ARM64E:-clang-22}" -target arm64e-apple-ios16 -nostdinc -w -I ../include "-$level" -c "$source.m" -o "$work/$source.o"
    done
    "$LD64" -arch arm64e -platform_version ios 16.0 16.0 -dylib -install_name "@rpath/arm64e-$level" -Z -w \
        -undefined dynamic_lookup -no_objc_category_merging -no_objc_relative_method_lists -no_adhoc_codesign \
        "$work/associations.o" "$work/swizzling.o" ../demo/system.tbd -o "arm64e-$level"
    chmod 644 "arm64e-$level"
done
