# hipcc is the C++ compiler, since CMake's own HIP language does not know every way that ROCm is installed.
set(HIP_ARCHS "" CACHE STRING "The GPUs to build for")
set(HIP_XNACK_ARCHS "" CACHE STRING "Those of them on which kernels can be checked")

add_compile_definitions(WITH_HIP)
add_compile_options(-g -O1 -fno-inline-functions ${host_flags}) # a leak's stack keeps its functions
add_link_options(-fsanitize=address -shared-libsan)
add_subdirectory("${GOOGLETEST_DIR}" googletest EXCLUDE_FROM_ALL)
foreach(library IN ITEMS gtest gtest_main)
  target_compile_options(${library} PRIVATE "SHELL:-x c++" -O0)
endforeach()

set_source_files_properties(kernels.cu PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "-xhip")

function(add_hip_test name source archs)
  list(TRANSFORM archs PREPEND --offload-arch=)
  add_executable(${name} ${source} kernels.cu)
  target_compile_options(${name} PRIVATE ${archs} ${ARGN})
  target_link_libraries(${name} PRIVATE gtest_main)
endfunction()

add_hip_test(gpu-test suite_test.cpp "${HIP_ARCHS}" -fno-gpu-sanitize)
if(HIP_XNACK_ARCHS)
  list(TRANSFORM HIP_XNACK_ARCHS APPEND :xnack+ OUTPUT_VARIABLE checked_archs)
  add_hip_test(overflow-test overflow_test.cpp "${checked_archs}" -fgpu-sanitize)
endif()

# ctest starts gpu-test without sanrun, which would find its ASan runtime and hide ROCm's own leaks.
foreach(runtime IN ITEMS libclang_rt.asan.so libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${runtime} OUTPUT_VARIABLE path ERROR_QUIET)
  cmake_path(GET path PARENT_PATH folder)
  set_property(TARGET gpu-test APPEND PROPERTY BUILD_RPATH ${folder})
endforeach()
set(test_variable ASAN_OPTIONS=detect_leaks=0)
