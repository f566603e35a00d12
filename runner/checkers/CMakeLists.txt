# These run beside a test binary's sanitizer runtime, so they need only libc and are never sanitized themselves.
add_executable(sanrun-gpu-check gpu_check.cpp)
add_library(sanrun-canary MODULE canary.cpp)
foreach(checker sanrun-gpu-check sanrun-canary)
  target_include_directories(${checker} PRIVATE "${PROJECT_SOURCE_DIR}/runner")
  target_link_libraries(${checker} PRIVATE sanrun_warnings Threads::Threads ${CMAKE_DL_LIBS})
  target_compile_options(${checker} PRIVATE
    -g -fno-exceptions -fno-omit-frame-pointer -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
  target_link_options(${checker} PRIVATE -fno-sanitize=all "LINKER:--as-needed")
  set_target_properties(${checker} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/sanrun"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/sanrun")
  add_dependencies(sanrun ${checker})
endforeach()
