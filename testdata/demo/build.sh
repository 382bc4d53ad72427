#!/usr/bin/env bash
# Builds FOLDER/Demo.app, an iOS app with two frameworks whose categories collide.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
app=${1:?give a folder}/Demo.app
tools=${CATSCAN_LLVM_TOOLS:-/usr/lib/llvm-19/bin}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# image NAME OUTPUT [LINKER ARGUMENT...]
image() {
    mkdir -p "$(dirname "$2")"
    "$tools/clang" -target arm64-apple-ios13 -nostdinc -w -I "$here/../include" -c "$here/$1.m" -o "$work/$1.o"
    "$tools/ld64.lld" -arch arm64 -platform_version ios 13.0 13.0 "$work/$1.o" -o "$2" "${@:3}" "$here/system.tbd"
}

kit=$app/Frameworks/Kit.framework/Kit
extras=$app/Frameworks/Extras.framework/Extras
image Kit "$kit" -dylib -install_name @rpath/Kit.framework/Kit
image Extras "$extras" -dylib -install_name @rpath/Extras.framework/Extras "$kit"
image Demo "$app/Demo" -rpath @executable_path/Frameworks "$kit" "$extras"
cp "$here/Info.plist" "$app"
