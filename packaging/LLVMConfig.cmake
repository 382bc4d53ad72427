# Stands in for LLVM's own package, which insists on libraries that the release does not build. What these six leave
# undefined is in code that catscan never calls, and that the linker drops.
get_filename_component(llvm_prefix ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
set(LLVM_VERSION_MAJOR 19)
set(LLVM_INCLUDE_DIRS ${llvm_prefix}/include)
file(GLOB llvm_libraries ${llvm_prefix}/lib/libLLVM*.a)
foreach(name LLVMObject LLVMDebugInfoDWARF LLVMDemangle)
    add_library(${name} INTERFACE IMPORTED)
    target_link_libraries(${name} INTERFACE ${llvm_libraries})
endforeach()
