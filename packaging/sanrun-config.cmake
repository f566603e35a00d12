include("${CMAKE_CURRENT_LIST_DIR}/sanrun-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/sanrun_add_test.cmake")
