#!/usr/bin/env bash
# install_test.sh prefix|packages|library|clone SOURCE BUILD
# Each way of getting catscan must give a program that does the main job outside the checkout.
set -euo pipefail
what=$1 source=$2 build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$source/testdata/demo/build.sh" .

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

check_program() {
    [[ $("$1" why Demo.app '-[NSString trimmed]') == *'runs -[NSString(Trim) trimmed] in Demo'* ]] || fail "$1 gives a wrong answer"
    zip -qr Demo.zip Demo.app
    "$1" report Demo.zip -o report.html
    grep -q drawFinding report.html || fail "$1 writes a report without its script"
    [[ $(ldd "$1") != *LLVM* ]] || fail "$1 needs LLVM at run time"
}

# The last fenced block of one language in docs/library.md.
block() {
    awk -v fence='```'"$1" '$0 == fence { text = ""; on = 1; next } /^```/ { on = 0 } on { text = text $0 "\n" } END { printf "%s", text }' \
        "$source/docs/library.md"
}

case $what in
prefix)
    cmake --install "$build" --prefix "$work/prefix"
    check_program prefix/bin/catscan
    grep -q 'write\\-baseline' prefix/share/man/man1/catscan.1 || fail "the man page lacks an option"
    zsh -n prefix/share/zsh/site-functions/_catscan
    completed=$(bash -c 'source prefix/share/bash-completion/completions/catscan
        COMP_WORDS=(catscan check --disable linked) COMP_CWORD=3; _catscan; echo "${COMPREPLY[*]}"')
    [[ $completed == linked-twice ]] || fail "bash completes '$completed'"
    ;;
packages)
    cpack --config "$build/CPackConfig.cmake" -B packages
    tar -xf packages/catscan-*.tar.gz
    check_program catscan-*/bin/catscan
    dpkg-deb --extract packages/catscan_*.deb deb
    check_program deb/usr/bin/catscan
    depends=$(dpkg-deb --field packages/catscan_*.deb Depends)
    [[ $depends == *libplist* && $depends == *libzip* && $depends != *llvm* ]] || fail "the package depends on '$depends'"
    ;;
library)
    cmake --install "$build" --prefix "$work/prefix"
    mkdir outside
    block cmake >outside/CMakeLists.txt
    block cpp >outside/main.cpp
    cmake -S outside -B outside/build -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix"
    cmake --build outside/build
    [[ $(outside/build/winners Demo.app) == $'-[NSString(Trim) trimmed] wins\n-[Greeter(Polite) test] wins' ]] || fail "the example's output"
    ;;
clone)
    [[ -e $source/.git ]] || exit 77
    git clone --quiet "file://$source" clone
    # Unoptimised, since this is about what is committed and installed.
    cmake -S clone -B clone/build -G Ninja -DCMAKE_BUILD_TYPE=None
    cmake --build clone/build --parallel "$(getconf _NPROCESSORS_ONLN)"
    cmake --install clone/build --prefix "$work/prefix"
    rm -rf clone
    check_program prefix/bin/catscan
    ;;
esac
