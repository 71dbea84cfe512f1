# A project of its own, which uses the installed library. With -DFROM_GIT=URL it builds the library too.
cmake_minimum_required(VERSION 3.25)
project(cascade-example LANGUAGES CXX)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(train-cascade GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(train-cascade)
else()
  find_package(train-cascade 0.1 REQUIRED)
endif()

add_executable(example example.cpp)
target_link_libraries(example PRIVATE train-cascade::train-cascade)
