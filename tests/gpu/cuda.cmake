enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # each executable names its own
find_package(CUDAToolkit REQUIRED)

# compute-sanitizer's subject, which has no ASan.
add_executable(kernel-bugs kernel_bugs.cu)
target_compile_options(kernel-bugs PRIVATE -g -lineinfo)
target_link_libraries(kernel-bugs PRIVATE CUDA::cudart)

list(TRANSFORM host_flags PREPEND -Xcompiler= OUTPUT_VARIABLE nvcc_flags)
add_compile_options(-g "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_flags};-lineinfo>")
add_link_options(-fsanitize=address)
add_subdirectory("${GOOGLETEST_DIR}" googletest EXCLUDE_FROM_ALL)

add_library(kernels OBJECT kernels.cu)

function(add_cuda_test name source runtime)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE kernels gtest_main ${runtime})
endfunction()

add_cuda_test(gpu-test suite_test.cpp CUDA::cudart)
add_cuda_test(overflow-test overflow_test.cpp CUDA::cudart)
add_cuda_test(static-test overflow_test.cpp CUDA::cudart_static)

set(test_variable ASAN_OPTIONS=protect_shadow_gap=0)
