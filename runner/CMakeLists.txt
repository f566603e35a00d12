# Modules depend one way: each may use only those above it.
sanrun_module(model)

sanrun_module(text USES model LIBRARIES Boost::headers PkgConfig::xxhash utf8cpp::utf8cpp)

sanrun_module(os USES model text LIBRARIES Boost::headers Threads::Threads $<TARGET_NAME_IF_EXISTS:Boost::process>)

sanrun_module(sanitizer USES model text LIBRARIES Boost::headers)

sanrun_module(journal USES model text os LIBRARIES nlohmann_json::nlohmann_json)

sanrun_module(report USES model text os sanitizer journal LIBRARIES nlohmann_json::nlohmann_json pugixml::pugixml)

sanrun_module(cli USES model text os sanitizer journal report LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(sanrun_cli PRIVATE SANRUN_VERSION="${PROJECT_VERSION}")

add_executable(sanrun main.cpp)
target_link_libraries(sanrun PRIVATE sanrun_cli)
set_target_properties(sanrun PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_subdirectory(probe)
add_dependencies(sanrun sanrun-probe)
