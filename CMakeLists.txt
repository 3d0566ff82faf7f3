cmake_minimum_required(VERSION 3.22)

file(STRINGS include/tourney/version.hpp version REGEX "TOURNEY_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(tourney VERSION ${version} LANGUAGES CXX
        DESCRIPTION "Tunes GPU kernels, and runs fair studies of the ways to tune them")

option(TOURNEY_TOOL "Build the tourney command" ${PROJECT_IS_TOP_LEVEL})
option(TOURNEY_STUDIES "Where nvcc is found, build the shipped studies, and the command's GPU side" ${PROJECT_IS_TOP_LEVEL})
option(TOURNEY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TOURNEY_WERROR "Treat warnings as errors" OFF)
set(TOURNEY_SANITIZE "" CACHE STRING "Sanitizers for host code: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/developer.cmake)
endif()

set(TOURNEY_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/include)
include(tools/cmake/tourney.cmake)

if(TOURNEY_STUDIES)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
  else()
    message(STATUS "No nvcc: building only what needs no CUDA")
  endif()
endif()

if(TOURNEY_TOOL OR TOURNEY_TESTS)
  include(tools/cmake/tool.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  foreach(name corpus search)
    add_executable(${name}_benchmark EXCLUDE_FROM_ALL tools/benchmarks/${name}.cpp)
    target_link_libraries(${name}_benchmark PRIVATE tourney::engine)
  endforeach()
endif()

if(TOURNEY_STUDIES AND CMAKE_CUDA_COMPILER)
  add_subdirectory(studies)
endif()

if(TOURNEY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/package.cmake)
endif()
