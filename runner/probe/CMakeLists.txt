# The probe runs inside other people's processes: it needs only libc, and is never sanitized itself.
file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
add_library(sanrun-probe MODULE ${sources})
target_include_directories(sanrun-probe PRIVATE "${PROJECT_SOURCE_DIR}/runner")
target_link_libraries(sanrun-probe PRIVATE sanrun_warnings ${CMAKE_DL_LIBS})
target_compile_options(sanrun-probe PRIVATE
  -O2 -g -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-omit-frame-pointer -fno-sanitize=all
  -ftls-model=initial-exec -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
set_source_files_properties(bytes.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(sanrun-probe PRIVATE -fno-sanitize=all
  "LINKER:--as-needed,--no-undefined,-z,now,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(sanrun-probe PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/sanrun")
