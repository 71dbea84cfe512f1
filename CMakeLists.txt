cmake_minimum_required(VERSION 3.25)
project(train-cascade VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A fast replacement for opencv_traincascade")

option(CASCADE_CUDA "Build the GPU code if nvcc 12 or later is found" ON)
option(CASCADE_SURF "Build SURF, which may be under patent" ON)
option(CASCADE_EVERY_GPU "Build for each GPU from Turing on that nvcc knows, as packages need" OFF)
option(CASCADE_PROGRAMS "Build the programs, and not only the library" ${PROJECT_IS_TOP_LEVEL})
option(CASCADE_OPENCV_NAMES "Also install the programs as opencv_traincascade and opencv_createsamples" OFF)
option(CASCADE_TESTS "Build the tests if Catch2 is found" ${PROJECT_IS_TOP_LEVEL})
option(CASCADE_WERROR "Treat warnings as errors" OFF)
option(CASCADE_SANITIZE "Build the CPU code with ASan and UBSan" OFF)

# A project that includes this one keeps its own cache.
if(PROJECT_IS_TOP_LEVEL)
  option(CMAKE_UNITY_BUILD "Compile files in batches, which is much faster from scratch" ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
else()
  set(CMAKE_UNITY_BUILD ON)
  if(NOT CMAKE_BUILD_TYPE)
    add_compile_options(-O3 -DNDEBUG)
  endif()
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
include(GNUInstallDirs)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

find_package(TBB REQUIRED)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET zlib libtiff-4)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_path(LIBLINEAR_INCLUDE_DIR linear.h PATH_SUFFIXES liblinear REQUIRED)
find_library(LIBLINEAR_LIBRARY linear REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(LIBCSV_INCLUDE_DIR csv.h REQUIRED)
find_library(LIBCSV_LIBRARY csv REQUIRED)

include(scripts/cmake/opencv.cmake)
cascade_find_opencv(core imgproc imgcodecs flann geometry xobjdetect videoio)

if(CASCADE_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
if(CASCADE_CUDA AND CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
  string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
  set(nvcc_version ${CMAKE_MATCH_1})
endif()
if(nvcc_version VERSION_GREATER_EQUAL 12)
  if(CASCADE_EVERY_GPU)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_gpus)
    # Code for x.0 runs on every x.y, but for the Jetson Orin's 8.7. Later GPUs compile the last one's.
    string(REGEX MATCHALL "_(75|87|[89]0|1[0-9]0)\n" known_gpus "${known_gpus}")
    string(REGEX MATCHALL "[0-9]+" CMAKE_CUDA_ARCHITECTURES "${known_gpus}")
    list(SORT CMAKE_CUDA_ARCHITECTURES COMPARE NATURAL)
    list(POP_BACK CMAKE_CUDA_ARCHITECTURES newest_gpu)
    list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND -real)
    list(APPEND CMAKE_CUDA_ARCHITECTURES ${newest_gpu})
  elseif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80 90)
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
# Arm gets NEON alone. Our code keeps vectors in arrays and structs, which SVE does not allow.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
endif()
if(CASCADE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(CASCADE_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  # With them, GCC warns falsely of std::regex.
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
  add_link_options(-fsanitize=address,undefined)
endif()

# A batch for each folder, so that a new file does not shift the others' batches and spoil a compiler's cache.
function(batch_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  foreach(file ${files})
    string(REGEX REPLACE ".*/([^/]+)/[^/]+$" "\\1" folder ${file})
    set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS features/*.cpp samples/*.cpp trainer/*.cpp gpu/*.cpp)
# These are added below, where they apply.
list(FILTER sources EXCLUDE REGEX "/(features/surf/[^/]*|[a-z]+_module.cpp|without_cuda.cpp)$")
add_library(cascade SHARED ${sources})
batch_by_folder(cascade)
add_library(train-cascade::train-cascade ALIAS cascade)
set_target_properties(cascade PROPERTIES OUTPUT_NAME train-cascade EXPORT_NAME train-cascade)
target_compile_features(cascade INTERFACE cxx_std_20)

# Users see these headers, in one folder. The project's own code sees all, and the libraries behind them.
file(GLOB headers CONFIGURE_DEPENDS gpu/interface/*.hpp trainer/interface/*.hpp)
foreach(header ${headers} features/base/basic_features.hpp features/base/diagnostics.hpp
               features/cascade/feature_types.hpp samples/dataset/dataset.hpp trainer/model.hpp)
  file(READ ${header} text)
  string(REGEX REPLACE "#include \"[a-z/]*/" "#include \"" text "${text}")
  cmake_path(GET header FILENAME name)
  file(CONFIGURE OUTPUT include/train-cascade/${name} CONTENT "${text}" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endforeach()
target_include_directories(cascade INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
add_library(cascade_inside INTERFACE)
target_include_directories(cascade_inside INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(cascade_inside INTERFACE CASCADE_VERSION="${PROJECT_VERSION}")
target_link_libraries(cascade_inside INTERFACE cascade_opencv::imgproc cascade_opencv::imgcodecs cascade_opencv::geometry TBB::tbb
                      fmt::fmt pugixml nlohmann_json::nlohmann_json)
target_link_libraries(cascade PUBLIC cascade_opencv::core
                      PRIVATE cascade_inside PkgConfig::highway PkgConfig::xxhash PkgConfig::yaml cascade_opencv::flann
                              PkgConfig::codecs ${LIBLINEAR_LIBRARY} ${LIBCSV_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(cascade PRIVATE ${LIBLINEAR_INCLUDE_DIR} ${LIBCSV_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR})

# The library writes this script into every folder of a whole detector.
file(READ trainer/model/detect.py script)
file(CONFIGURE OUTPUT detect_script.cpp @ONLY CONTENT [[
#include "trainer/model/detect_script.hpp"
std::string_view cascade::detectScript() { return R"script(@script@)script"; }
]])
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS trainer/model/detect.py)
target_sources(cascade PRIVATE ${PROJECT_BINARY_DIR}/detect_script.cpp)

if(CASCADE_SURF)
  set(surf_sources features/surf/surf.cpp features/surf/cpu_surf.cpp features/surf/surf_orientation.cpp
                   features/surf/surf_patch.cpp features/surf/surf_rows.cpp)
else()
  set(surf_sources features/surf/without_surf.cpp)
endif()
# Only these see the switch, so that turning it rebuilds little.
target_sources(cascade PRIVATE ${surf_sources})
set_source_files_properties(${surf_sources} features/base/device_queue.cpp gpu/features/cuda_queue.cu PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS CASCADE_SURF=$<BOOL:${CASCADE_SURF}>)
# Highway includes some files again for every instruction set.
foreach(source ${sources})
  file(STRINGS ${source} includes_itself REGEX "^#define HWY_TARGET_INCLUDE" LIMIT_COUNT 1)
  if(includes_itself)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()
# GCC would regroup the differences that LBP cells share, and run out of registers.
set_source_files_properties(trainer/model/stage_lanes.cpp PROPERTIES COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-reassoc;-fno-tree-ter>")

if(nvcc_version VERSION_GREATER_EQUAL 12)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS gpu/*.cu)
  if(NOT CASCADE_SURF)
    list(FILTER kernels EXCLUDE REGEX "/cuda_surf.cu$")
  endif()
  add_library(cascade_kernels OBJECT ${kernels})
  set_target_properties(cascade_kernels PROPERTIES CUDA_STANDARD 20 POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_include_directories(cascade_kernels PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(cascade_kernels PRIVATE cascade_opencv::core)
  target_link_libraries(cascade PRIVATE cascade_kernels)
  message(STATUS "Building for the CPU and for CUDA ${nvcc_version}")
else()
  target_sources(cascade PRIVATE gpu/without_cuda.cpp)
  message(STATUS "Building for the CPU alone")
endif()

# The library loads these on demand, so that a start does not pay for the many libraries behind them.
function(add_module name source opencv_module)
  add_library(cascade_${name} MODULE ${source})
  set_target_properties(cascade_${name} PROPERTIES OUTPUT_NAME train-cascade-${name})
  target_include_directories(cascade_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(cascade_${name} PRIVATE cascade_opencv::core cascade_opencv::${opencv_module})
  add_dependencies(cascade cascade_${name})
  install(TARGETS cascade_${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()
add_module(video samples/io/video_module.cpp videoio)
add_module(objdetect trainer/detection/objdetect_module.cpp xobjdetect)

if(CASCADE_PROGRAMS)
  add_subdirectory(apps)
  if(CASCADE_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()
include(scripts/cmake/install.cmake)
