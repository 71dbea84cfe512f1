file(GLOB common CONFIGURE_DEPENDS common/*.cpp)
add_library(cascade_apps STATIC ${common} train_cascade/classic_report.cpp train_cascade/command_line.cpp
            train_cascade/progress_line.cpp train_cascade/json_log.cpp train_cascade/stop_watcher.cpp
            create_samples/command_line.cpp detect_objects/detection_list.cpp
            detect_objects/picture_saver.cpp validate_cascade/gates.cpp image_features/kernel_text.cpp)
target_link_libraries(cascade_apps PUBLIC cascade cascade_inside CLI11::CLI11)
# Nothing here is hot, and CLI11 takes long to optimise.
target_compile_options(cascade_apps PUBLIC $<$<CONFIG:Release>:-O$<NOT:$<BOOL:${CASCADE_SANITIZE}>>>)

add_custom_target(programs)
foreach(program train-cascade create-samples convert-cascade detect-objects validate-cascade image-features
                cascade-bench)
  string(REPLACE - _ folder ${program})
  add_executable(${program} ${folder}/main.cpp)
  target_link_libraries(${program} PRIVATE cascade_apps)
  add_dependencies(programs ${program} cascade_video)
  install(TARGETS ${program})
endforeach()
target_sources(cascade-bench PRIVATE cascade_bench/detection_bench.cpp cascade_bench/feature_bench.cpp
                                     cascade_bench/measuring.cpp cascade_bench/scan_bench.cpp
                                     cascade_bench/suite_bench.cpp)
target_link_libraries(cascade-bench PRIVATE cascade_opencv_detector)
target_link_libraries(validate-cascade PRIVATE cascade_opencv_detector)
target_sources(detect-objects PRIVATE detect_objects/object_finder.cpp)
target_link_libraries(detect-objects PRIVATE cascade_opencv_detector)
target_sources(image-features PRIVATE image_features/npy_file.cpp image_features/operations.cpp
                                      image_features/result_files.cpp)

add_library(cascade_drawn_faces STATIC demo/drawn_faces.cpp)
target_link_libraries(cascade_drawn_faces PUBLIC cascade cascade_inside)
add_executable(demo-helper demo/main.cpp)
target_link_libraries(demo-helper PRIVATE cascade_apps cascade_drawn_faces cascade_opencv_detector)
set_target_properties(demo-helper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/demo
                                             INSTALL_RPATH "$ORIGIN/../../${CMAKE_INSTALL_LIBDIR}")
install(TARGETS demo-helper DESTINATION libexec/train-cascade)
