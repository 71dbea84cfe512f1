set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# scripts/fuzz builds this, with Clang.
add_executable(cascade-fuzz EXCLUDE_FROM_ALL fuzz/fuzz_parsers.cpp)
target_link_libraries(cascade-fuzz PRIVATE cascade_apps)
target_link_options(cascade-fuzz PRIVATE -fsanitize=fuzzer)

find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  message(STATUS "Catch2 was not found, so the tests are not built")
  return()
endif()

cascade_find_opencv(dnn)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz_parsers.cpp$")
add_executable(cascade-tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(cascade-tests PRIVATE cascade_apps cascade_drawn_faces cascade_opencv::xobjdetect
                      cascade_opencv::videoio cascade_opencv::dnn PkgConfig::highway Catch2::Catch2)
batch_by_folder(cascade-tests)

set_source_files_properties(support/main.cpp support/source_folder.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/source_folder.cpp PROPERTIES
                            COMPILE_DEFINITIONS CASCADE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_executable(example-detect EXCLUDE_FROM_ALL ../apps/example/detect.cpp)
target_link_libraries(example-detect PRIVATE cascade_opencv::core cascade_opencv::imgproc cascade_opencv::imgcodecs
                      cascade_opencv::xobjdetect cascade_opencv::dnn)
add_dependencies(cascade-tests programs example-detect)

include(Catch)
catch_discover_tests(cascade-tests TEST_SPEC "~[long]~[.]" PROPERTIES SKIP_RETURN_CODE 77)
catch_discover_tests(cascade-tests TEST_SPEC "[long]" PROPERTIES SKIP_RETURN_CODE 77 LABELS long)

if(TARGET python-module)
  add_dependencies(cascade-tests python-module demo-helper)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  file(GLOB python_tests CONFIGURE_DEPENDS python/*_test.py)
  foreach(file ${python_tests})
    cmake_path(GET file STEM name)
    add_test(NAME "Python: ${name}" COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider ${file})
    set_tests_properties("Python: ${name}" PROPERTIES ENVIRONMENT
                         "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CASCADE_PROGRAMS=${PROJECT_BINARY_DIR}/bin")
  endforeach()
endif()
