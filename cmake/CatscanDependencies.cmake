# Defines catscan::dependencies: what the static library links. Installed too, for find_package(catscan).
if(TARGET catscan::dependencies)
    return()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

# LLVM's package checks for its own dependencies in C, and accepts only its exact version, so the folders of the
# versions that will do are offered instead. Set LLVM_DIR to choose one.
enable_language(C)
file(GLOB catscan_llvm_prefixes /usr/lib/llvm-19 /usr/lib/llvm-[2-9][0-9] /opt/homebrew/opt/llvm* /usr/local/opt/llvm*)
find_package(LLVM REQUIRED CONFIG HINTS ${catscan_llvm_prefixes})
if(LLVM_VERSION_MAJOR LESS 19)
    message(FATAL_ERROR "catscan needs LLVM 19 or newer, and found ${LLVM_PACKAGE_VERSION} in ${LLVM_DIR}")
endif()

add_library(catscan::dependencies INTERFACE IMPORTED)
# LLVM's static libraries: loading the shared one takes longer than most analyses.
target_link_libraries(catscan::dependencies INTERFACE LLVMObject LLVMDebugInfoDWARF LLVMDemangle fmt::fmt Threads::Threads)

# Links a pkg-config module's first library. On Linux it is the static one if there is one, which starts sooner.
# Homebrew's static libraries need others that they do not name.
function(catscan_link module)
    pkg_check_modules(catscan_${module} REQUIRED QUIET ${module})
    list(GET catscan_${module}_LIBRARIES 0 names)
    if(NOT APPLE)
        list(PREPEND names lib${names}.a)
    endif()
    find_library(catscan_${module}_FILE NAMES ${names} NAMES_PER_DIR HINTS ${catscan_${module}_LIBRARY_DIRS} REQUIRED)
    target_link_libraries(catscan::dependencies INTERFACE ${catscan_${module}_FILE})
    target_include_directories(catscan::dependencies INTERFACE ${catscan_${module}_INCLUDE_DIRS} ${catscan_${module}_INCLUDEDIR})
endfunction()

foreach(module capstone libplist-2.0 libutf8proc libzip libdeflate libarchive)
    catscan_link(${module})
endforeach()
target_link_libraries(catscan::dependencies INTERFACE ZLIB::ZLIB)
