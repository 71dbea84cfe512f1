cmake_minimum_required(VERSION 3.25)
project(train-cascade VERSION 0.1.0 LANGUAGES CXX)

option(CASCADE_CUDA "Build the GPU code if nvcc 12 or later is found" ON)
option(CASCADE_SURF "Build SURF, which may be under patent" ON)
option(CASCADE_TESTS "Build the tests if Catch2 is found" ON)
option(CASCADE_WERROR "Treat warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile files in batches, which is much faster from scratch" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
include(GNUInstallDirs)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")

find_package(TBB REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_path(LIBLINEAR_INCLUDE_DIR linear.h PATH_SUFFIXES liblinear REQUIRED)
find_library(LIBLINEAR_LIBRARY linear REQUIRED)

# Debian ships OpenCV's CMake files only in libopencv-dev, which brings every module with it.
find_path(OPENCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
foreach(module core imgproc imgcodecs flann calib3d objdetect videoio)
  find_library(OPENCV_${module}_LIBRARY opencv_${module} REQUIRED)
  add_library(OpenCV::${module} INTERFACE IMPORTED)
  target_include_directories(OpenCV::${module} INTERFACE ${OPENCV_INCLUDE_DIR})
  target_link_libraries(OpenCV::${module} INTERFACE ${OPENCV_${module}_LIBRARY})
endforeach()

if(CASCADE_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(CASCADE_CUDA AND CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
  string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
  set(nvcc_version ${CMAKE_MATCH_1})
endif()
if(nvcc_version VERSION_GREATER_EQUAL 12)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
  endif()
  enable_language(CUDA)
  # CMake 3.25 does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()

# A fused multiply-add rounds differently, and the model must not depend on the processor.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-ffp-contract=off;-fno-math-errno;-fno-trapping-math;-fno-semantic-interposition>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-Wall,-Wextra,-ffp-contract=off>")
if(CASCADE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

file(GLOB sources CONFIGURE_DEPENDS features/*.cpp features/hog/*.cpp features/filter/*.cpp samples/*.cpp
     samples/annotations/*.cpp samples/distortion/*.cpp samples/augmentation/*.cpp trainer/*.cpp trainer/model/*.cpp
     trainer/recipe/*.cpp trainer/boosting/*.cpp trainer/mining/*.cpp trainer/detection/*.cpp trainer/validation/*.cpp
     trainer/checks/*.cpp trainer/report/*.cpp)
list(FILTER sources EXCLUDE REGEX "/opencv_detector.cpp$")
add_library(cascade SHARED ${sources} gpu/device.cpp gpu/automatic_queue.cpp gpu/costs.cpp gpu/image_copy.cpp)
set_target_properties(cascade PROPERTIES OUTPUT_NAME train-cascade)
target_include_directories(cascade PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(cascade PUBLIC OpenCV::core OpenCV::imgproc OpenCV::imgcodecs TBB::tbb spdlog::spdlog
                      pugixml PRIVATE PkgConfig::highway PkgConfig::xxhash PkgConfig::yaml nlohmann_json::nlohmann_json
                      OpenCV::flann OpenCV::calib3d ${LIBLINEAR_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(cascade PRIVATE ${LIBLINEAR_INCLUDE_DIR})
install(TARGETS cascade)
install(FILES features/image_features.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/train-cascade)

if(CASCADE_SURF)
  set(surf_sources features/surf/surf.cpp features/surf/cpu_surf.cpp features/surf/surf_rows.cpp)
else()
  set(surf_sources features/surf/without_surf.cpp)
endif()
# Only these see the switch, so that turning it rebuilds little.
target_sources(cascade PRIVATE ${surf_sources})
set_source_files_properties(${surf_sources} features/device_queue.cpp gpu/cuda_queue.cu PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS CASCADE_SURF=$<BOOL:${CASCADE_SURF}>)
# Highway includes each of these once for every instruction set.
set_source_files_properties(features/integral_band.cpp features/sample_tables.cpp trainer/mining/row_filter.cpp
                            trainer/boosting/histogram_gains.cpp samples/distortion/warp_row.cpp
                            trainer/detection/detection_row.cpp features/hog/hog_rows.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(nvcc_version VERSION_GREATER_EQUAL 12)
  file(GLOB kernels CONFIGURE_DEPENDS gpu/*.cu)
  if(NOT CASCADE_SURF)
    list(FILTER kernels EXCLUDE REGEX "/cuda_surf.cu$")
  endif()
  add_library(cascade_kernels OBJECT ${kernels})
  set_target_properties(cascade_kernels PROPERTIES CUDA_STANDARD 20 POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_include_directories(cascade_kernels PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(cascade_kernels PRIVATE OpenCV::core)
  target_link_libraries(cascade PRIVATE cascade_kernels)
  message(STATUS "Building for the CPU and for CUDA ${nvcc_version}")
else()
  target_sources(cascade PRIVATE gpu/without_cuda.cpp)
  message(STATUS "Building for the CPU alone")
endif()

add_library(cascade_video MODULE samples/video_module/video_module.cpp)
set_target_properties(cascade_video PROPERTIES OUTPUT_NAME train-cascade-video)
target_include_directories(cascade_video PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cascade_video PRIVATE OpenCV::core OpenCV::videoio)
install(TARGETS cascade_video LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# Apart from the library, so that training does not load objdetect and the modules behind it.
add_library(cascade_opencv_detector STATIC trainer/detection/opencv_detector.cpp)
target_link_libraries(cascade_opencv_detector PUBLIC cascade PRIVATE OpenCV::objdetect)

add_subdirectory(apps)
if(CASCADE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
