# shellcheck shell=bash disable=SC2034
# The packages on Debian and Ubuntu.

llvm_tools=${CATSCAN_LLVM_TOOLS:-/usr/lib/llvm-19/bin}
build_packages=(g++ cmake ninja-build pkg-config llvm-19-dev libzstd-dev zlib1g-dev libcli11-dev libfmt-dev
    nlohmann-json3-dev libplist-dev libzip-dev libdeflate-dev libarchive-dev libcapstone-dev libutf8proc-dev)
fixture_packages=(clang-19 lld-19 llvm-19)
test_packages=(libgtest-dev libgmock-dev zip xz-utils git dpkg-dev file zsh perl python3 python3-jsonschema)
sanitizer_packages=(libclang-rt-19-dev)
lint_packages=(clang-format-19 clang-tidy-19 shellcheck)
python_packages=(python3-venv)
bench_packages=(hyperfine time unzip)
# Ubuntu's Chromium is a snap, which cannot read the tests' temporary files.
grep -qs '^ID=ubuntu' /etc/os-release || test_packages+=(chromium)

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        command -v sudo >/dev/null || fail "That needs root or sudo."
        sudo "$@"
    fi
}

# Installs those that are missing. On another Linux, it leaves the tools to be found or not.
need() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing missing packages: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}
