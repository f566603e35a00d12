# A project of its own, since it needs nvcc and an NVIDIA GPU. ./check builds and runs it.
cmake_minimum_required(VERSION 3.24)
set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The GPUs to build for")
project(sanrun-cuda-tests LANGUAGES CXX CUDA)

set(GOOGLETEST_DIR /usr/src/googletest CACHE PATH "GoogleTest's sources")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # each executable names its own
find_package(CUDAToolkit REQUIRED)

# compute-sanitizer's subject, which has no ASan.
add_executable(kernel-bugs kernel_bugs.cu)
target_compile_options(kernel-bugs PRIVATE -g -lineinfo)
target_link_libraries(kernel-bugs PRIVATE CUDA::cudart)

set(host_flags -fsanitize=address -fno-omit-frame-pointer)
list(TRANSFORM host_flags PREPEND -Xcompiler= OUTPUT_VARIABLE nvcc_flags)
add_compile_options(-g "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags};-lineinfo>")
add_link_options(-fsanitize=address)

set(BUILD_GMOCK OFF)
set(INSTALL_GTEST OFF)
add_subdirectory("${GOOGLETEST_DIR}" googletest EXCLUDE_FROM_ALL)

add_library(kernels OBJECT kernels.cu)

function(add_cuda_test name source runtime)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE kernels gtest_main ${runtime})
endfunction()

add_cuda_test(cuda-test suite_test.cpp CUDA::cudart)
add_cuda_test(cuda-overflow-test overflow_test.cpp CUDA::cudart)
add_cuda_test(cuda-static-test overflow_test.cpp CUDA::cudart_static)

enable_testing()
include(GoogleTest)
gtest_discover_tests(cuda-test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                     PROPERTIES ENVIRONMENT ASAN_OPTIONS=protect_shadow_gap=0)
