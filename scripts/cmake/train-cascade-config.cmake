include(${CMAKE_CURRENT_LIST_DIR}/opencv.cmake)
cascade_find_opencv(core)
include(${CMAKE_CURRENT_LIST_DIR}/train-cascade-targets.cmake)
