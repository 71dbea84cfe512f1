# The package train_cascade: in <build>/python, or under pip in a wheel with the library and the programs.

if(SKBUILD)
  set(need REQUIRED)
else()
  set(need QUIET)
endif()
find_package(Python 3.9 ${need} COMPONENTS Interpreter Development.Module)
if(Python_VERSION VERSION_GREATER_EQUAL 3.13)
  set(oldest_pybind11 2.13)
elseif(Python_VERSION VERSION_GREATER_EQUAL 3.12)
  set(oldest_pybind11 2.11)
else()
  set(oldest_pybind11 2.10)
endif()
if(Python_FOUND)
  find_package(pybind11 ${oldest_pybind11} ${need} CONFIG)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "No Python module: it needs the headers of Python 3.9 or later, and pybind11 ${oldest_pybind11}")
  return()
endif()
message(STATUS "Building the Python module for ${Python_EXECUTABLE}")

set(package ${PROJECT_BINARY_DIR}/python/train_cascade)
file(GLOB binding CONFIGURE_DEPENDS *.cpp)
Python_add_library(python-module MODULE WITH_SOABI ${binding})
target_link_libraries(python-module PRIVATE cascade cascade_inside pybind11::headers)
# Nothing here is hot, and it takes long to optimise.
target_compile_options(python-module PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(python-module PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                                               CXX_VISIBILITY_PRESET hidden)

# A RUNPATH would hide the RPATH of conda's Python. We would then load the system's older libstdc++, libtiff and so on,
# and a cv2 that is imported later would get those in place of its own.
set(libraries python-module cascade cascade_video cascade_objdetect)
set_property(TARGET ${libraries} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)

file(MAKE_DIRECTORY ${package})
file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/train_cascade train_cascade/*.*)
foreach(name ${names})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/train_cascade/${name} ${package}/${name} SYMBOLIC)
endforeach()

if(NOT SKBUILD)
  return()
endif()

set_target_properties(${libraries} PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS ${libraries} LIBRARY DESTINATION train_cascade COMPONENT wheel)

# The programs go into bin/ as they are, since a launcher in Python would slow every start. From there they look for
# the library wherever pip may put the package: in an environment, under --user, on Fedora or Debian, or by --target.
set(python python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
set(places lib/${python}/site-packages lib64/${python}/site-packages lib/${python}/dist-packages .)
list(TRANSFORM places REPLACE ".+" "$ORIGIN/../\\0/train_cascade")
get_target_property(programs programs MANUALLY_ADDED_DEPENDENCIES)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "${places}")
install(TARGETS ${programs} RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
