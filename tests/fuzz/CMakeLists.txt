file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
add_executable(sanrun-fuzz ${sources})
target_link_libraries(sanrun-fuzz PRIVATE sanrun_observe sanrun_results sanrun_report sanrun_suite
                                          nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_options(sanrun-fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(sanrun-fuzz PRIVATE -fsanitize=fuzzer)
set_target_properties(sanrun-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
