# Defines tourney's targets over the headers in TOURNEY_INCLUDE_DIR, for a checkout and for an
# installed copy alike:
#   tourney::family   what a kernel family or an exported header needs: no other library
#   tourney::tourney  the whole header-only library
#   tourney::engine   the same, with the slow parts compiled once
# and the function tourney_add_study.

# Debian 12's CMake does not yet know that nvcc takes C++20.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()

if(NOT TARGET tourney::family)
  add_library(tourney_family INTERFACE)
  add_library(tourney::family ALIAS tourney_family)
  target_include_directories(tourney_family INTERFACE ${TOURNEY_INCLUDE_DIR})
  target_compile_features(tourney_family INTERFACE cxx_std_20)
  target_compile_options(tourney_family INTERFACE
                         "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
endif()
if(TARGET tourney::tourney OR tourney_FIND_COMPONENTS STREQUAL "family")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/requirements.cmake)
_tourney_require_tools()
_tourney_require_libraries(_tourney_linked_libraries)

set(_tourney_libraries
  tourney::family Threads::Threads OpenSSL::SSL OpenSSL::Crypto ZLIB::ZLIB
  nlohmann_json::nlohmann_json CLI11::CLI11 Eigen3::Eigen BoostHana::BoostHana CppHttplib::CppHttplib
  ${CMAKE_DL_LIBS})

# nvcc cannot compile the header-only form of fmt 12.2. The engine, which nvcc never sees, uses that
# form, so that a study's program has one library less to find.
add_library(tourney INTERFACE)
add_library(tourney::tourney ALIAS tourney)
target_link_libraries(tourney INTERFACE ${_tourney_libraries} fmt::fmt)
list(APPEND _tourney_libraries fmt::fmt-header-only)

include(${CMAKE_CURRENT_LIST_DIR}/engine.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/peers.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/add_study.cmake)
