# shellcheck shell=bash disable=SC2154
# Cross-compiles the unpacked $sources for $ZIG_TARGET, as static libraries in $prefix.

# Changes with anything that decides what is built.
recipe_checksum() {
    (cd "$root/packaging" && zig version && cat sources.txt dependencies.sh LLVMConfig.cmake plain/* zig/*) | sha256sum | cut -c 1-16
}

# cross_configure SOURCE BUILD [CMAKE OPTION...]
cross_configure() {
    PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:$prefix/share/pkgconfig \
        cmake -S "$1" -B "$2" -G Ninja --log-level=ERROR -Wno-dev -Wno-deprecated --no-warn-unused-cli \
        --toolchain "$root/packaging/zig/toolchain.cmake" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
        -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF "${@:3}"
}

# install_library SOURCE [CMAKE OPTION...]
install_library() {
    local build=$prefix/build/${1##*/}
    cross_configure "$1" "$build" "${@:2}"
    cmake --build "$build" --parallel "$jobs" --target install
}

# off PREFIX NAME...: CMake options that turn each off.
off() {
    local name
    for name in "${@:2}"; do
        echo "-D$1$name=OFF"
    done
}

# shellcheck disable=SC2046
install_llvm() {
    local build=$prefix/build/llvm
    # With CMAKE_OPTIMIZE_DEPENDENCIES, a static library is built without those that it links.
    cross_configure "$sources/llvm/llvm" "$build" -DCMAKE_OPTIMIZE_DEPENDENCIES=ON -DLLVM_TARGETS_TO_BUILD= \
        -DLLVM_HOST_TRIPLE="${ZIG_TARGET%%.*}" -DLLVM_NATIVE_TOOL_DIR="$llvm_tools" -DLLVM_TABLEGEN="$llvm_tools/llvm-tblgen" \
        -DLLVM_HEADERS_TABLEGEN="$llvm_tools/llvm-tblgen" -DLLVM_ENABLE_RTTI=ON -DLLVM_APPEND_VC_REV=OFF \
        -DCMAKE_CXX_FLAGS_RELEASE='-Os -DNDEBUG' $(off LLVM_INCLUDE_ TESTS TOOLS UTILS RUNTIMES EXAMPLES BENCHMARKS DOCS) \
        $(off LLVM_ENABLE_ BACKTRACES BINDINGS CRASH_OVERRIDES LIBEDIT LIBPFM LIBXML2 WARNINGS ZLIB ZSTD)
    cmake --build "$build" --parallel "$jobs" \
        --target LLVMObject LLVMDebugInfoDWARF LLVMDemangle LLVMBinaryFormat LLVMTargetParser LLVMSupport
    mkdir -p "$prefix/lib/cmake/llvm"
    cp "$build"/lib/libLLVM*.a "$prefix/lib"
    cp -R "$sources"/llvm/llvm/include/llvm{,-c} "$build/include/llvm" "$prefix/include"
    cp "$root/packaging/LLVMConfig.cmake" "$prefix/lib/cmake/llvm"
}

# Each is built with only what catscan calls.
# shellcheck disable=SC2046
install_dependencies() {
    install_library "$root/packaging/plain" -DSOURCES="$sources"
    install_library "$sources/capstone" -DCAPSTONE_BUILD_MACOS_THIN=ON -DCAPSTONE_ARM64_SUPPORT=ON -DCAPSTONE_X86_SUPPORT=ON -DCAPSTONE_X86_ATT_DISABLE=ON \
        $(off CAPSTONE_ ARCHITECTURE_DEFAULT BUILD_CSTOOL BUILD_TESTS)
    install_library "$sources/cli11" $(off CLI11_BUILD_ DOCS EXAMPLES TESTS)
    install_library "$sources/fmt" $(off FMT_ DOC TEST)
    install_library "$sources/json" -DJSON_BuildTests=OFF
    # zig has no CommonCrypto. libarchive uses it, for formats that catscan does not read, if it sees a macOS version.
    install_library "$sources/libarchive" -DCMAKE_C_FLAGS=-D__AVAILABILITYMACROS__ $(off ENABLE_ ACL BZip2 CAT CPIO EXPAT ICONV LIBB2 LIBXML2 LZ4 LZMA OPENSSL \
        PCRE2POSIX PCREPOSIX TAR TEST UNZIP WERROR XATTR ZSTD)
    install_library "$sources/libdeflate" $(off LIBDEFLATE_ BUILD_GZIP BUILD_SHARED_LIB COMPRESSION_SUPPORT)
    install_library "$sources/libzip" $(off BUILD_ DOC EXAMPLES OSSFUZZ REGRESS TOOLS) \
        $(off ENABLE_ BZIP2 COMMONCRYPTO GNUTLS LZMA MBEDTLS OPENSSL ZSTD)
    install_library "$sources/utf8proc"
    install_llvm
    rm -rf "$prefix/build"
}
