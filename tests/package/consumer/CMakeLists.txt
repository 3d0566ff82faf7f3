# A project that knows tourney only as its users do: from a git URL if it is given one, and
# otherwise from an installed copy.
cmake_minimum_required(VERSION 3.22...${CMAKE_VERSION})
project(consumer LANGUAGES CXX)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
endif()

if(TOURNEY_URL)
  include(FetchContent)
  FetchContent_Declare(tourney GIT_REPOSITORY ${TOURNEY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(tourney)
  # All of tourney is compiled here, so only once: by nvcc, which then has to compile the other
  # libraries too, unless they are Debian 12's (see docs/building.md).
  find_package(fmt REQUIRED)
  if(CMAKE_CUDA_COMPILER AND fmt_VERSION VERSION_GREATER_EQUAL 12)
    set_source_files_properties(own_study.cpp PROPERTIES LANGUAGE CUDA)
  endif()
  add_executable(own_study own_study.cpp)
  set_target_properties(own_study PROPERTIES CUDA_STANDARD 20)
  target_link_libraries(own_study PRIVATE tourney::tourney)
else()
  find_package(tourney REQUIRED)
  tourney_add_study(own_study own_study.cpp)
  if(CMAKE_CUDA_COMPILER)
    tourney_add_study(first_study first_study.cu FAMILIES transpose.cuh)
  endif()
endif()
