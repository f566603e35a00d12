# Installs the licences of the libraries inside the executable, as Debian's and Ubuntu's packages give them.
set(packages libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libcli11-dev libelf-dev libfmt-dev
    libpugixml-dev libspdlog-dev libstdc++6 libtomlplusplus-dev libutfcpp-dev libxxhash-dev libyaml-cpp-dev
    libzstd-dev nlohmann-json3-dev zlib1g-dev)
set(folder share/doc/sanrun/licences)
foreach(package IN LISTS packages)
  set(notice /usr/share/doc/${package}/copyright)
  if(NOT EXISTS ${notice})
    message(WARNING "There is no ${notice}: add that licence before you hand this build on.")
    continue()
  endif()
  file(REAL_PATH ${notice} notice)
  install(FILES ${notice} DESTINATION ${folder} RENAME ${package})
endforeach()
# The notices refer to these texts.
install(DIRECTORY /usr/share/common-licenses DESTINATION ${folder} OPTIONAL)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/sanrun RENAME copyright)
