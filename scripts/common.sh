# shellcheck shell=bash
# What the scripts share: the packages that each needs, and the build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(getconf _NPROCESSORS_ONLN)
llvm_tools=${CATSCAN_LLVM_TOOLS:-/usr/lib/llvm-19/bin}

build_packages=(g++ cmake ninja-build pkg-config llvm-19-dev libzstd-dev zlib1g-dev libcli11-dev libfmt-dev
    nlohmann-json3-dev libplist-dev libzip-dev libdeflate-dev libarchive-dev libcapstone-dev libutf8proc-dev)
fixture_packages=(clang-19 lld-19 llvm-19)
test_packages=(libgtest-dev libgmock-dev zip xz-utils)
lint_packages=(clang-format-19 clang-tidy-19  shellcheck)
export root llvm_tools build_packages fixture_packages test_packages lint_packages

# Installs those of the Debian packages that are missing. Elsewhere, it leaves the tools to be found or not.
need() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing missing packages: ${missing[*]}" >&2
    if ((EUID != 0)); then
        command -v sudo >/dev/null || { echo "That needs root or sudo." >&2; return 1; }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE OPTION...]
configure() {
    local folder=$root/$1 generator=()
    shift
    [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >&2
}

# build FOLDER [TARGET]
build() {
    cmake --build "$root/$1" --parallel "$jobs" ${2:+--target "$2"} >&2
}

configure_sanitized() {
    need libclang-rt-19-dev
    configure build-sanitize -DCMAKE_CXX_COMPILER="$llvm_tools/clang++" -DCMAKE_C_COMPILER="$llvm_tools/clang" \
        -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 -DCATSCAN_SANITIZE=ON -DCATSCAN_TESTS=ON -DCATSCAN_WERROR=ON
}
