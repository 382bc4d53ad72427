include(CMakePackageConfigHelpers)

set(CATSCAN_GENERATOR $<TARGET_FILE:catscan_program> CACHE STRING "When cross-compiling, a catscan that runs on this machine")
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
    OUTPUT ${generated}/catscan.1 ${generated}/catscan.bash ${generated}/_catscan
    COMMAND ${CATSCAN_GENERATOR} --generate man > ${generated}/catscan.1
    COMMAND ${CATSCAN_GENERATOR} --generate bash > ${generated}/catscan.bash
    COMMAND ${CATSCAN_GENERATOR} --generate zsh > ${generated}/_catscan
    DEPENDS catscan_program
    COMMENT "Generating the man page and completions")
add_custom_target(catscan_manual ALL DEPENDS ${generated}/catscan.1)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS catscan_program)
install(FILES ${generated}/catscan.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/catscan.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME catscan)
install(FILES ${generated}/_catscan DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/catscan)
install(TARGETS catscan EXPORT catscan)
install(DIRECTORY include/catscan TYPE INCLUDE)
install(EXPORT catscan NAMESPACE catscan:: FILE catscanTargets.cmake DESTINATION ${package})
configure_file(cmake/catscanConfig.cmake.in ${generated}/catscanConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/catscanConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/catscanConfig.cmake ${generated}/catscanConfigVersion.cmake cmake/CatscanDependencies.cmake
        DESTINATION ${package})

set(CPACK_GENERATOR TGZ)
if(NOT APPLE)
    list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The catscan maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
