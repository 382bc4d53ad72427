# shellcheck shell=bash disable=SC2034,SC2154
# The packages on macOS.

command -v brew >/dev/null || fail "On a Mac the scripts install what they need with Homebrew, and there is no brew."
kegs=$(brew --prefix)/opt

# Homebrew keeps lld apart from the rest of LLVM, so this folder has links to both.
llvm_tools=${CATSCAN_LLVM_TOOLS:-$root/build-tools/llvm}
build_packages=(cmake ninja pkgconf llvm@19 zstd cli11 fmt nlohmann-json libplist libzip libdeflate libarchive capstone utf8proc)
fixture_packages=(llvm@19 lld@19)
test_packages=(googletest python3)
sanitizer_packages=(llvm@19)
lint_packages=(llvm@19 shellcheck)
python_packages=(python3)
bench_packages=(hyperfine gnu-time)

# Homebrew does not link these two into its prefix.
export CMAKE_PREFIX_PATH=$kegs/llvm@19:$kegs/libarchive:$kegs/..${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
# For the tools of LLVM, which do not ask xcrun themselves.
SDKROOT=${SDKROOT:-$(xcrun --show-sdk-path)}
export SDKROOT
# The libraries are not instrumented, so ASan would misjudge the vectors that they fill.
export ASAN_OPTIONS=${ASAN_OPTIONS:-detect_container_overflow=0}

# Installs those that are missing.
need() {
    local package missing=()
    for package in "$@"; do
        [[ -d $kegs/$package ]] || missing+=("$package")
    done
    ((${#missing[@]} == 0)) || brew install --quiet "${missing[@]}" >&2
    if [[ $llvm_tools == "$root"/build-tools/* && -d $kegs/lld@19 && -d $kegs/llvm@19 && ! -e $llvm_tools/ld64.lld ]]; then
        mkdir -p "$llvm_tools"
        ln -sf "$kegs"/llvm@19/bin/* "$kegs/lld@19/bin/ld64.lld" "$llvm_tools"
    fi
}
