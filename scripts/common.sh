# shellcheck shell=bash disable=SC2034
# What the scripts share: the packages that each needs, and the build. macOS's bash is 3.2, so there is no mapfile, and
# no array may be empty where it is expanded.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(getconf _NPROCESSORS_ONLN)

fail() {
    echo "$*" >&2
    exit 1
}

# Each of these defines the lists of packages, `need PACKAGE...`, and $llvm_tools.
if [[ $(uname) == Darwin ]]; then
    source "$root/scripts/homebrew.sh"
else
    source "$root/scripts/apt.sh"
fi
export CATSCAN_LLVM_TOOLS=$llvm_tools

# conda_tools NAME PACKAGE...: installs them from conda-forge in build-tools/NAME. Fails if there is no micromamba.
conda_tools() {
    local folder=$root/build-tools/$1
    [[ ! -f $folder/installed ]] || return 0
    command -v micromamba >/dev/null && micromamba create -qy -p "$folder" -c conda-forge "${@:2}" >&2 && touch "$folder/installed"
}

# Puts the zig that cross-compiles on the PATH, or fails.
find_zig() {
    local version=0.15.2
    [[ $(zig version 2>/dev/null) != "$version" ]] || return 0
    conda_tools zig "zig=$version" && PATH=$root/build-tools/zig/bin:$PATH
}

# configure FOLDER CMAKE-OPTION...
configure() {
    CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$root/$1" --log-level=WARNING "${@:2}" >&2
}

# build FOLDER [TARGET]
build() {
    cmake --build "$root/$1" --parallel "$jobs" --target "${2:-all}" >&2
}

configure_sanitized() {
    need "${sanitizer_packages[@]}"
    configure build-sanitize -DCMAKE_CXX_COMPILER="$llvm_tools/clang++" -DCMAKE_C_COMPILER="$llvm_tools/clang" \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 -DCATSCAN_SANITIZE=ON -DCATSCAN_TESTS=ON -DCATSCAN_WERROR=ON
}
