# Under FetchContent or add_subdirectory, sanrun is a build of its own, like any tool that runs on the host.
# So the outer project's compiler and sanitizer flags stay out of it, and it changes no outer setting.
include(ExternalProject)
include("${CMAKE_CURRENT_LIST_DIR}/sanrun_add_test.cmake")

set(tree "${CMAKE_CURRENT_BINARY_DIR}/tree")
string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set(clean_cmake "${CMAKE_COMMAND}" -E env --unset=CXX --unset=CXXFLAGS --unset=LDFLAGS
    --unset=CMAKE_TOOLCHAIN_FILE "${CMAKE_COMMAND}")

ExternalProject_Add(sanrun-tree
  SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}"
  BINARY_DIR "${tree}"
  CONFIGURE_COMMAND ${clean_cmake} -S <SOURCE_DIR> -B <BINARY_DIR> -G "${generator}" --log-level=WARNING
                    "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DCMAKE_BUILD_TYPE=Release
                    -DCMAKE_UNITY_BUILD=ON -DSANRUN_BUILD_TESTS=OFF ${SANRUN_CMAKE_ARGS}
  BUILD_COMMAND "${CMAKE_COMMAND}" --build <BINARY_DIR> --target sanrun --parallel ${cores}
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS "${tree}/bin/sanrun"
  INSTALL_COMMAND ""
  STEP_TARGETS configure)

add_executable(sanrun::sanrun IMPORTED GLOBAL)
set_target_properties(sanrun::sanrun PROPERTIES IMPORTED_LOCATION "${tree}/bin/sanrun")
add_dependencies(sanrun::sanrun sanrun-tree)
