# A project of its own, since it needs a GPU and its compiler. ./check builds and runs it.
cmake_minimum_required(VERSION 3.24)
project(sanrun-gpu-tests LANGUAGES CXX)

set(PLATFORM "" CACHE STRING "hip or cuda")
set(GOOGLETEST_DIR /usr/src/googletest CACHE PATH "GoogleTest's sources")
set(CMAKE_CXX_STANDARD 17)
set(BUILD_GMOCK OFF)
set(INSTALL_GTEST OFF)
set(host_flags -fsanitize=address -fno-omit-frame-pointer)

# Each makes gpu-test and its other executables, and names the variable that ctest must set.
include(${PLATFORM}.cmake)

enable_testing()
include(GoogleTest)
gtest_discover_tests(gpu-test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES ENVIRONMENT ${test_variable})
