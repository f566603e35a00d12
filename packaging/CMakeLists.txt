# What is installed. The folders are fixed, as sanrun finds lib/sanrun and share/sanrun from its own path.
install(TARGETS sanrun EXPORT sanrun RUNTIME DESTINATION bin)
# Not as targets, which CPack would strip: the probes and the canary need their symbols.
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/sanrun" DESTINATION lib
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/sanrun" DESTINATION share)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/examples" DESTINATION share/doc/sanrun)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/sanrun)

add_custom_target(sanrun-generated ALL)
function(sanrun_install_generated what name)
  add_custom_command(OUTPUT ${name} COMMAND sanrun generate ${what} > ${name} DEPENDS sanrun VERBATIM)
  target_sources(sanrun-generated PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  foreach(folder IN LISTS ARGN)
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}" DESTINATION ${folder})
  endforeach()
endfunction()
sanrun_install_generated(man sanrun.1 share/man/man1)
sanrun_install_generated(bash sanrun.bash share/bash-completion/completions)
sanrun_install_generated(fish sanrun.fish share/fish/vendor_completions.d)
# Under /usr, Debian's zsh reads only the second.
sanrun_install_generated(zsh _sanrun share/zsh/site-functions share/zsh/vendor-completions)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(sanrun-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(EXPORT sanrun NAMESPACE sanrun:: FILE sanrun-targets.cmake DESTINATION lib/cmake/sanrun)
install(FILES sanrun-config.cmake "${CMAKE_CURRENT_BINARY_DIR}/sanrun-config-version.cmake"
              "${PROJECT_SOURCE_DIR}/cmake/sanrun_add_test.cmake" DESTINATION lib/cmake/sanrun)

if(SANRUN_STATIC)
  include(licences.cmake)
endif()
include(cpack.cmake)
