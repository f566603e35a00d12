cmake_minimum_required(VERSION 3.22)
project(sanrun VERSION 0.1.0 LANGUAGES CXX)

option(SANRUN_BUILD_TESTS "Build sanrun's unit tests" ${PROJECT_IS_TOP_LEVEL})
option(SANRUN_WERROR "Treat compiler warnings as errors" OFF)
set(SANRUN_SANITIZE "" CACHE STRING "Sanitizers for sanrun itself, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/modules.cmake)

add_subdirectory(runner)
if(SANRUN_BUILD_TESTS)
  add_subdirectory(tests/unit)
endif()
