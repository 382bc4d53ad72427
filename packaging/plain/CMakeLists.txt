# Two C libraries whose own builds cannot be used: libplist's tarball has only autoconf's inputs, and zlib's lacks a file
# that its CMakeLists.txt lists. SOURCES is the folder of unpacked tarballs.
cmake_minimum_required(VERSION 3.22)
project(plain C)

# add_plain_library(MODULE LIBRARY SOURCE...), with the file by which pkg-config finds it.
function(add_plain_library module library)
    file(GLOB sources ${ARGN})
    add_library(${library} STATIC ${sources})
    file(WRITE ${PROJECT_BINARY_DIR}/${module}.pc "includedir=${CMAKE_INSTALL_PREFIX}/include\n"
         "Name: ${module}\nDescription: ${module}\nVersion: 0\nLibs: -L${CMAKE_INSTALL_PREFIX}/lib -l${library}\n")
    install(TARGETS ${library})
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION lib/pkgconfig)
endfunction()

add_plain_library(zlib z ${SOURCES}/zlib/*.c)
target_compile_definitions(z PRIVATE HAVE_UNISTD_H)
install(FILES ${SOURCES}/zlib/zlib.h ${SOURCES}/zlib/zconf.h TYPE INCLUDE)

set(plist ${SOURCES}/libplist)
add_plain_library(libplist-2.0 plist-2.0 ${plist}/src/*.c ${plist}/libcnary/node*.c)
target_include_directories(plist-2.0 PRIVATE ${plist}/src ${plist}/include ${plist}/libcnary/include)
target_compile_definitions(plist-2.0 PRIVATE _GNU_SOURCE LIBPLIST_STATIC PACKAGE_VERSION="" HAVE_ATTRIBUTE_CONSTRUCTOR
    HAVE_GMTIME_R HAVE_LOCALTIME_R HAVE_MEMMEM HAVE_STRNDUP HAVE_STRPTIME HAVE_TM_TM_GMTOFF HAVE_TM_TM_ZONE)
install(FILES ${plist}/include/plist/plist.h DESTINATION include/plist)
