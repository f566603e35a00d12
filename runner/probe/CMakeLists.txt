# The probe runs inside other people's processes: it needs only libc, and is never sanitized itself.
add_library(sanrun_probe_options INTERFACE)
target_include_directories(sanrun_probe_options INTERFACE "${PROJECT_SOURCE_DIR}/runner")
target_link_libraries(sanrun_probe_options INTERFACE sanrun_warnings ${CMAKE_DL_LIBS})
target_compile_options(sanrun_probe_options INTERFACE
  -O2 -g -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-omit-frame-pointer -fno-sanitize=all
  -ftls-model=initial-exec -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(sanrun_probe_options INTERFACE -fno-sanitize=all
  "LINKER:--as-needed,--no-undefined,-z,now,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/sanrun")
set(CMAKE_UNITY_BUILD OFF)

file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
add_library(sanrun_probe_core OBJECT ${sources})
target_link_libraries(sanrun_probe_core PUBLIC sanrun_probe_options)
set_source_files_properties(bytes.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin)

add_library(sanrun-probe MODULE gpu/none.cpp)
target_link_libraries(sanrun-probe PRIVATE sanrun_probe_core)

foreach(runtime IN ITEMS hip cuda)
  add_library(sanrun-probe-${runtime} MODULE gpu/objects.cpp gpu/${runtime}_wrappers.cpp gpu/${runtime}_wait.cpp)
  target_link_libraries(sanrun-probe-${runtime} PRIVATE sanrun_probe_core)
  # A leak's stack begins with the call that made the object.
  target_compile_options(sanrun-probe-${runtime} PRIVATE -fno-optimize-sibling-calls)
  add_dependencies(sanrun-probe sanrun-probe-${runtime})
endforeach()

add_library(sanrun-lines MODULE lines/output_wrappers.cpp)
target_link_libraries(sanrun-lines PRIVATE sanrun_probe_options)
target_compile_options(sanrun-lines PRIVATE -fno-builtin -fno-inline)
add_dependencies(sanrun-probe sanrun-lines)

add_library(sanrun-keep-loaded MODULE keep_loaded/dlclose.cpp)
target_link_libraries(sanrun-keep-loaded PRIVATE sanrun_probe_options)
add_dependencies(sanrun-probe sanrun-keep-loaded)
