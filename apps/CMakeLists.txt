find_package(spdlog REQUIRED)

file(GLOB common CONFIGURE_DEPENDS common/*.cpp */command_line.cpp image_features/kernel_text.cpp)
add_library(cascade_apps STATIC ${common})
target_link_libraries(cascade_apps PUBLIC cascade cascade_inside spdlog::spdlog)
# Nothing here is hot, and it takes long to optimise.
target_compile_options(cascade_apps PUBLIC $<$<CONFIG:Release>:-O$<NOT:$<BOOL:${CASCADE_SANITIZE}>>>)

add_custom_target(programs)
foreach(program train-cascade create-samples convert-cascade detect-objects validate-cascade tune-detector
                image-features cascade-bench)
  string(REPLACE - _ folder ${program})
  file(GLOB own CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(REMOVE_ITEM own ${common})
  add_executable(${program} ${own})
  target_link_libraries(${program} PRIVATE cascade_apps)
  add_dependencies(programs ${program})
  install(TARGETS ${program})
endforeach()
target_link_libraries(cascade-bench PRIVATE cascade_opencv::xobjdetect)

add_library(cascade_drawn_faces STATIC demo/drawn_faces.cpp)
target_link_libraries(cascade_drawn_faces PUBLIC cascade cascade_inside)
add_executable(demo-helper demo/main.cpp demo/drawn_signs.cpp)
target_link_libraries(demo-helper PRIVATE cascade_apps cascade_drawn_faces)
set_target_properties(demo-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/demo
                                             INSTALL_RPATH "$ORIGIN/../../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS demo-helper DESTINATION libexec/train-cascade)

option(CASCADE_PYTHON "Build the Python module if Python's headers and pybind11 are found" ${PROJECT_IS_TOP_LEVEL})
if(CASCADE_PYTHON)
  add_subdirectory(python)
endif()
