# Modules depend one way: each may use only those above it.
sanrun_module(model)

sanrun_module(text USES model LIBRARIES Boost::headers PkgConfig::xxhash utf8cpp::utf8cpp)

sanrun_module(os USES model text LIBRARIES Boost::headers Threads::Threads $<TARGET_NAME_IF_EXISTS:Boost::process>)

sanrun_module(gpu USES model text os)

sanrun_module(config USES model text os LIBRARIES nlohmann_json::nlohmann_json)

sanrun_module(binary USES model text os gpu
              LIBRARIES nlohmann_json::nlohmann_json PkgConfig::libelf PkgConfig::zstd ZLIB::ZLIB)

sanrun_module(options USES model text)

sanrun_module(findings USES model text)

sanrun_module(suppressions USES model text findings)

sanrun_module(gpu_faults USES model text gpu findings LIBRARIES Boost::headers)

sanrun_module(logs USES model text findings gpu_faults)

sanrun_module(host USES model text os gpu config binary options suppressions LIBRARIES Boost::headers)

sanrun_module(journal USES model text os LIBRARIES nlohmann_json::nlohmann_json)

sanrun_module(audit USES text journal)

sanrun_module(gate USES model text journal)

sanrun_module(merge USES model text journal)

sanrun_module(baseline USES model text journal)

sanrun_module(results USES model text os journal audit gate merge baseline)

sanrun_module(report USES model text os findings suppressions journal gate
              LIBRARIES Boost::headers nlohmann_json::nlohmann_json pugixml::pugixml Threads::Threads)
sanrun_embed_html_page(sanrun_report)

sanrun_module(frameworks USES model text LIBRARIES Boost::headers pugixml::pugixml)

sanrun_module(plan USES model text LIBRARIES Boost::headers)

sanrun_module(ctest USES model text os binary host frameworks plan LIBRARIES nlohmann_json::nlohmann_json)

sanrun_module(settings USES model text os config options host report)

sanrun_module(suite USES model text os gpu config options host ctest settings
              LIBRARIES tomlplusplus::tomlplusplus yaml-cpp::yaml-cpp)

sanrun_module(blame USES model)

sanrun_module(observe USES model text os findings suppressions gpu_faults logs frameworks)

sanrun_module(launch USES model text os gpu binary options findings logs host frameworks plan observe
              LIBRARIES Boost::headers spdlog::spdlog)

sanrun_module(record USES model text)

sanrun_module(engine USES model text os findings gpu_faults host plan blame observe launch record
              LIBRARIES Boost::headers spdlog::spdlog)

sanrun_module(doctor USES model text os gpu options logs host launch engine)

sanrun_module(rerun USES model text os binary options logs suppressions host journal gate report frameworks plan settings launch)

sanrun_module(app USES model text os config logs host journal gate baseline results report frameworks plan ctest settings suite blame launch engine doctor rerun
              LIBRARIES spdlog::spdlog)
target_compile_definitions(sanrun_app PUBLIC SANRUN_VERSION="${PROJECT_VERSION}")

sanrun_module(cli USES model text os gpu report settings app
              LIBRARIES CLI11::CLI11 nlohmann_json::nlohmann_json spdlog::spdlog)

add_executable(sanrun main.cpp)
target_link_libraries(sanrun PRIVATE sanrun_cli)
set_target_properties(sanrun PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_subdirectory(probe)
add_dependencies(sanrun sanrun-probe)
add_subdirectory(checkers)

# The shipped suppression sets and suites lie beside bin/, as they do when installed.
file(GLOB shipped_files RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS
     "${PROJECT_SOURCE_DIR}/suppressions/*.supp" "${PROJECT_SOURCE_DIR}/shards/*.toml")
foreach(name IN LISTS shipped_files)
  configure_file("${PROJECT_SOURCE_DIR}/${name}" "${PROJECT_BINARY_DIR}/share/sanrun/${name}" COPYONLY)
endforeach()
