add_library(sanrun_warnings INTERFACE)
target_compile_options(sanrun_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
  # GCC 12 reports std::string's own concatenation as an overlapping copy.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
  $<$<BOOL:${SANRUN_WERROR}>:-Werror>)

add_library(sanrun_common INTERFACE)
set(common_libraries fmt::fmt)
sanrun_prefer_static(common_libraries)
target_link_libraries(sanrun_common INTERFACE sanrun_warnings ${common_libraries})
target_include_directories(sanrun_common INTERFACE "${PROJECT_SOURCE_DIR}/runner")
if(SANRUN_SANITIZE)
  target_compile_options(sanrun_common INTERFACE -fsanitize=${SANRUN_SANITIZE} -fno-omit-frame-pointer)
  target_link_options(sanrun_common INTERFACE -fsanitize=${SANRUN_SANITIZE})
endif()

# One folder of runner/ is one library. USES names the modules it may touch, LIBRARIES the outside ones.
function(sanrun_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "USES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runner/${name}/*.cpp")
  list(TRANSFORM module_USES PREPEND sanrun_)
  sanrun_prefer_static(module_LIBRARIES)
  add_library(sanrun_${name} STATIC ${sources})
  target_link_libraries(sanrun_${name} PUBLIC sanrun_common ${module_USES} PRIVATE ${module_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY sanrun_modules sanrun_${name})
endfunction()
