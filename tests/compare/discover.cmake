# Runs after a project's project() call, and later gives each test of the doctest target DISCOVER_IN a CTest entry.
include_guard(GLOBAL)
enable_testing()
find_package(doctest REQUIRED)
include("${doctest_DIR}/doctest.cmake")
cmake_language(DEFER CALL doctest_discover_tests "${DISCOVER_IN}")
