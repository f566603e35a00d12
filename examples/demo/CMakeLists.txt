# An ordinary GoogleTest project, built with AddressSanitizer. It knows nothing of sanrun.
cmake_minimum_required(VERSION 3.22)
project(matrix LANGUAGES CXX)

find_package(GTest REQUIRED)

add_executable(matrix-test matrix.cpp matrix_test.cpp)
target_compile_features(matrix-test PRIVATE cxx_std_17)
target_compile_options(matrix-test PRIVATE -g -fsanitize=address -fno-omit-frame-pointer)
target_link_options(matrix-test PRIVATE -fsanitize=address)
target_link_libraries(matrix-test PRIVATE GTest::gtest_main)

if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
  include(GoogleTest)
  gtest_discover_tests(matrix-test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endif()
