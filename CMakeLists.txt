cmake_minimum_required(VERSION 3.22)
project(catscan VERSION 0.1.0 DESCRIPTION "Says which Objective-C category method runs, from Mach-O files" LANGUAGES C CXX)

option(CATSCAN_TESTS "Build the tests, which need GoogleTest, clang and lld" OFF)
option(CATSCAN_WERROR "Treat warnings as errors" OFF)
option(CATSCAN_SANITIZE "Build with ASan, UBSan and libFuzzer's instrumentation; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(CheckPIESupported)
check_pie_supported(LANGUAGES CXX)
include(GNUInstallDirs)

# Designated initializers leave fields to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 20)
    # clang 19 warns about libstdc++ 12's own use of get_temporary_buffer in every stable sort.
    add_compile_options(-Wno-deprecated-declarations)
endif()
if(CATSCAN_WERROR)
    add_compile_options(-Werror)
endif()
if(CATSCAN_SANITIZE)
    add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -gline-tables-only)
    add_compile_definitions(_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/CatscanDependencies.cmake)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What the project's own sources need to compile. The public headers need none of it.
add_library(catscan_internal INTERFACE)
target_include_directories(catscan_internal INTERFACE src)
target_include_directories(catscan_internal SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(catscan_internal INTERFACE nlohmann_json::nlohmann_json catscan::dependencies)
get_target_property(fmt_kind fmt::fmt TYPE)
if(fmt_kind STREQUAL SHARED_LIBRARY AND NOT APPLE)
    # It would load the shared libstdc++ too, which adds a sixth to the start-up. Its headers alone take longer to compile.
    target_compile_definitions(catscan_internal INTERFACE $<$<CONFIG:Release>:FMT_HEADER_ONLY>)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 20 AND fmt_VERSION VERSION_LESS 11.1)
    # That clang rejects that fmt's checking of format strings.
    target_compile_definitions(catscan_internal INTERFACE FMT_CONSTEVAL=)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli|cli/commands|report)/[^/]*$")
add_library(catscan STATIC ${library_sources})
add_library(catscan::catscan ALIAS catscan)
target_compile_features(catscan PUBLIC cxx_std_20)
target_include_directories(catscan PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(catscan PRIVATE $<BUILD_INTERFACE:catscan_internal> catscan::dependencies)

include(cmake/ApiTable.cmake)
target_include_directories(catscan PRIVATE ${PROJECT_BINARY_DIR}/generated)

# The report's page, style and script become string literals.
function(catscan_read_page variable)
    set(${variable} "")
    foreach(file ${ARGN})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/report/page/${file})
        file(READ src/report/page/${file} text)
        string(APPEND ${variable} "${text}")
    endforeach()
    set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()
catscan_read_page(report_html report.html)
catscan_read_page(report_css report.css)
catscan_read_page(report_js script/dom.js script/model.js script/place.js script/lists.js script/search.js
                  script/findings.js script/classes.js script/launch.js script/keys.js script/main.js)
configure_file(src/report/page/page.h.in generated/report/page.h @ONLY)

# The commands, apart from main so that tests and fuzzers can run them in process.
file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.cpp src/cli/commands/*.cpp src/report/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "/main.cpp$")
add_library(catscan_commands STATIC ${command_sources})
target_include_directories(catscan_commands PRIVATE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(catscan_commands PRIVATE CATSCAN_VERSION="${PROJECT_VERSION}")
target_link_libraries(catscan_commands PUBLIC catscan catscan_internal PRIVATE CLI11::CLI11)

if(CATSCAN_SANITIZE)
    # CLI11 is not under test, and would be most of what a fuzzer sees.
    set_source_files_properties(src/cli/arguments.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=undefined,fuzzer-no-link)
endif()

add_executable(catscan_program src/cli/main.cpp)
set_target_properties(catscan_program PROPERTIES OUTPUT_NAME catscan)
target_link_libraries(catscan_program PRIVATE catscan_commands)
if(APPLE)
    target_link_options(catscan_program PRIVATE LINKER:-dead_strip,-dead_strip_dylibs)
elseif(NOT CATSCAN_SANITIZE)
    target_link_options(catscan_program PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
    include(CheckLinkerFlag)
    check_linker_flag(CXX LINKER:--as-needed catscan_linker_has_as_needed) # zig's has not.
    if(catscan_linker_has_as_needed)
        target_link_options(catscan_program PRIVATE LINKER:--as-needed)
    endif()
endif()

include(cmake/Install.cmake)

if(CATSCAN_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
