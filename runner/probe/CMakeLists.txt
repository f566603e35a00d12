# The probe runs inside other people's processes: it needs only libc, and is never sanitized itself.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set(versioned_exports "${CMAKE_CURRENT_BINARY_DIR}/versioned_exports.map")
add_library(sanrun_probe_options INTERFACE)
target_include_directories(sanrun_probe_options INTERFACE "${PROJECT_SOURCE_DIR}/runner")
target_link_libraries(sanrun_probe_options INTERFACE sanrun_warnings ${CMAKE_DL_LIBS})
target_compile_options(sanrun_probe_options INTERFACE
  -O2 -g -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-omit-frame-pointer -fno-sanitize=all
  -ftls-model=initial-exec -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(sanrun_probe_options INTERFACE -fno-sanitize=all
  "LINKER:--as-needed,--no-undefined,-z,now"
  "LINKER:--version-script=$<IF:$<STREQUAL:$<TARGET_PROPERTY:NAME>,sanrun-probe>,${versioned_exports},${exports}>")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/sanrun")
set(CMAKE_UNITY_BUILD OFF)

file(GLOB sources CONFIGURE_DEPENDS "*.cpp" "gpu/*.cpp")
list(FILTER sources EXCLUDE REGEX "/(hip|cuda)_wrappers.cpp$")
add_library(sanrun_probe_core OBJECT ${sources})
target_link_libraries(sanrun_probe_core PUBLIC sanrun_probe_options)
set_source_files_properties(bytes.cpp PROPERTIES COMPILE_OPTIONS -fno-builtin)

# The symbol versions that the runtimes give the wrapped calls.
set(hip_versions hip_4.2 hip_4.3 hip_5.1 hip_5.3 hip_6.1 hip_6.3)
set(cuda_versions libcudart.so.11.0 libcudart.so.12 libcudart.so.13)

# A reference with no version binds to a library's first one, which therefore holds no wrapper.
file(READ "${exports}" script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${exports}")
string(REPLACE "local:" "local: hip*; cu*;" script "sanrun ${script}")
foreach(version IN LISTS hip_versions cuda_versions)
  string(APPEND script "${version} {};\n")
endforeach()
file(CONFIGURE OUTPUT "${versioned_exports}" CONTENT "${script}")

add_library(sanrun-probe MODULE)
target_link_libraries(sanrun-probe PRIVATE sanrun_probe_core)
# A leak's stack begins with the call that made the object.
set_source_files_properties(gpu/hip_wrappers.cpp gpu/cuda_wrappers.cpp
  PROPERTIES COMPILE_OPTIONS -fno-optimize-sibling-calls)

foreach(runtime IN ITEMS hip cuda)
  add_library(sanrun-probe-${runtime} MODULE gpu/${runtime}_wrappers.cpp)
  target_link_libraries(sanrun-probe-${runtime} PRIVATE sanrun_probe_core)
  add_dependencies(sanrun-probe sanrun-probe-${runtime})

  add_library(sanrun_probe_${runtime}_plugins OBJECT gpu/${runtime}_wrappers.cpp)
  list(JOIN ${runtime}_versions "," versions)
  target_compile_definitions(sanrun_probe_${runtime}_plugins PRIVATE "SANRUN_VERSIONS=\"${versions}\"")
  target_link_libraries(sanrun_probe_${runtime}_plugins PRIVATE sanrun_probe_options)
  target_link_libraries(sanrun-probe PRIVATE sanrun_probe_${runtime}_plugins)
endforeach()

add_library(sanrun-lines MODULE lines/output_wrappers.cpp)
target_link_libraries(sanrun-lines PRIVATE sanrun_probe_options)
target_compile_options(sanrun-lines PRIVATE -fno-builtin -fno-inline)
add_dependencies(sanrun-probe sanrun-lines)

add_library(sanrun-keep-loaded MODULE keep_loaded/dlclose.cpp)
target_link_libraries(sanrun-keep-loaded PRIVATE sanrun_probe_options)
add_dependencies(sanrun-probe sanrun-keep-loaded)

add_library(sanrun-allocations MODULE allocations/counter.cpp)
target_link_libraries(sanrun-allocations PRIVATE sanrun_probe_options)
add_dependencies(sanrun-probe sanrun-allocations)
