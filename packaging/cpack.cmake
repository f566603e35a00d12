# The tarball and the .deb.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME sanrun-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The sanrun authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "test runner for sanitizer-instrumented GPU tests")
set(CPACK_PACKAGE_DESCRIPTION "sanrun runs tests that were built with sanitizers in batches, and pins
every report on the test that caused it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For llvm-symbolizer, and for --ctest.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "llvm, cmake")
include(CPack)
