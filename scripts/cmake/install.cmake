# What cmake --install and CPack deliver.

install(TARGETS cascade EXPORT train-cascade-targets)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/train-cascade TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/train-cascade)
write_basic_package_version_file(train-cascade-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT train-cascade-targets NAMESPACE train-cascade:: DESTINATION ${package_dir})
install(FILES scripts/cmake/train-cascade-config.cmake scripts/cmake/opencv.cmake
              ${PROJECT_BINARY_DIR}/train-cascade-config-version.cmake DESTINATION ${package_dir})

if(NOT CASCADE_PROGRAMS)
  return()
endif()

install(PROGRAMS scripts/sweep TYPE BIN RENAME cascade-sweep)
install(DIRECTORY apps/python/cascade_sweep DESTINATION share/train-cascade PATTERN __pycache__ EXCLUDE)
install(PROGRAMS scripts/demo-steps DESTINATION ${CMAKE_INSTALL_BINDIR} RENAME cascade-demo)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(CASCADE_OPENCV_NAMES)
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  foreach(program train-cascade create-samples)
    string(REPLACE - "" joined ${program})
    file(CREATE_LINK ${program} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/opencv_${joined} SYMBOLIC)
    install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/opencv_${joined} TYPE BIN)
  endforeach()
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_FILE_NAME train-cascade-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The train-cascade project")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Trains, runs and validates cascade classifiers, on an NVIDIA GPU or the CPU.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.9)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopencv-core-dev)
  include(CPack)
endif()
