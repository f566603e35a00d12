find_package(GTest REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
get_property(modules GLOBAL PROPERTY sanrun_modules)
add_executable(sanrun-unit-tests ${sources})
target_link_libraries(sanrun-unit-tests PRIVATE ${modules} nlohmann_json::nlohmann_json pugixml::pugixml
                                                PkgConfig::zstd ZLIB::ZLIB GTest::gtest_main)
# Optimising them takes far longer than running them.
target_compile_options(sanrun-unit-tests PRIVATE -O0)
set_target_properties(sanrun-unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
