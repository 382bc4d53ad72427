# Cross-compiles with the zig on the PATH, for the target in $ZIG_TARGET, such as aarch64-macos.12.0.
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR "$ENV{ZIG_TARGET}")
if("$ENV{ZIG_TARGET}" MATCHES macos)
    set(CMAKE_SYSTEM_NAME Darwin)
    # CMake insists on one, and runs it only for a shared library.
    set(CMAKE_INSTALL_NAME_TOOL true)
else()
    set(CMAKE_SYSTEM_NAME Linux)
endif()

set(CMAKE_C_COMPILER ${CMAKE_CURRENT_LIST_DIR}/cc)
set(CMAKE_CXX_COMPILER ${CMAKE_CURRENT_LIST_DIR}/c++)
set(CMAKE_AR ${CMAKE_CURRENT_LIST_DIR}/ar)
set(CMAKE_RANLIB ${CMAKE_CURRENT_LIST_DIR}/ranlib)
# zig's linkers cannot list what they read.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# The build machine's libraries are for another target.
set(CMAKE_FIND_ROOT_PATH ${CMAKE_INSTALL_PREFIX})
foreach(kind INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
