find_package(GTest REQUIRED)
include(GoogleTest)

# The fixtures are always built by one LLVM, whichever one catscan is linked with.
find_path(CATSCAN_FIXTURE_TOOLS ld64.lld HINTS ENV CATSCAN_LLVM_TOOLS /usr/lib/llvm-19/bin ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

add_library(catscan_test_support STATIC support/files.cpp support/toolchain.cpp fuzz/exercise.cpp)
target_include_directories(catscan_test_support PUBLIC .)
target_link_libraries(catscan_test_support PUBLIC catscan_commands)
target_compile_definitions(catscan_test_support PUBLIC
    CATSCAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    CATSCAN_FIXTURE_TOOLS="${CATSCAN_FIXTURE_TOOLS}"
    CATSCAN_PROGRAM="$<TARGET_FILE:catscan_program>")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(catscan_tests ${test_sources} support/fixture.cpp support/case_builder.cpp)
target_compile_definitions(catscan_tests PRIVATE CATSCAN_SANITIZED=$<BOOL:${CATSCAN_SANITIZE}>)
target_link_libraries(catscan_tests PRIVATE catscan_test_support GTest::gmock GTest::gtest_main)
# The tests' own code is all set-up, and optimising or instrumenting it only slows the build.
target_compile_options(catscan_tests PRIVATE -O0 -fno-sanitize=all)
target_compile_options(catscan_test_support PRIVATE -fno-sanitize=all)
add_dependencies(catscan_tests catscan_program)
gtest_discover_tests(catscan_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_executable(catscan_bench bench/main.cpp bench/shapes.cpp bench/large_cache.cpp)
target_compile_options(catscan_bench PRIVATE -O1 -fno-sanitize=all)
target_link_libraries(catscan_bench PRIVATE catscan_test_support)
target_compile_definitions(catscan_bench PRIVATE CATSCAN_BENCH_CACHE="${PROJECT_BINARY_DIR}/bench")
add_dependencies(catscan_bench catscan_program)

if(CATSCAN_SANITIZE)
    add_executable(catscan_fuzz fuzz/main.cpp)
    target_link_libraries(catscan_fuzz PRIVATE catscan_test_support)
    target_link_options(catscan_fuzz PRIVATE -fsanitize=fuzzer)
endif()

if(NOT CATSCAN_SANITIZE AND NOT APPLE)
    foreach(way prefix packages library clone)
        add_test(NAME Install.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/install_test.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
        # They share the build folder's install manifest.
        set_tests_properties(Install.${way} PROPERTIES RESOURCE_LOCK install SKIP_RETURN_CODE 77)
    endforeach()
endif()
