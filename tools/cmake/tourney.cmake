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

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_package(BoostHana REQUIRED)
find_package(CppHttplib REQUIRED)
list(POP_BACK CMAKE_MODULE_PATH)

set(_tourney_libraries
  tourney::family Threads::Threads OpenSSL::SSL OpenSSL::Crypto ZLIB::ZLIB
  nlohmann_json::nlohmann_json CLI11::CLI11 Eigen3::Eigen BoostHana::BoostHana CppHttplib::CppHttplib)

# nvcc cannot compile the header-only form of fmt 12.2. The engine, which nvcc never sees, uses that
# form, so that a study's program has one library less to find.
add_library(tourney INTERFACE)
add_library(tourney::tourney ALIAS tourney)
target_link_libraries(tourney INTERFACE ${_tourney_libraries} fmt::fmt)
list(APPEND _tourney_libraries fmt::fmt-header-only)

# One source for each folder's .ipp files: few enough to parse JSON's header only a few times, and
# enough to use every core.
function(_tourney_add_engine_sources)
  file(GLOB folders RELATIVE ${TOURNEY_INCLUDE_DIR}/tourney ${TOURNEY_INCLUDE_DIR}/tourney/*
       ${TOURNEY_INCLUDE_DIR}/tourney/*/*)
  foreach(folder IN LISTS folders)
    file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${TOURNEY_INCLUDE_DIR}
         ${TOURNEY_INCLUDE_DIR}/tourney/${folder}/*.ipp)
    if(parts)
      list(TRANSFORM parts REPLACE "(.+)" "#include <\\1>\n")
      list(JOIN parts "" text)
      set(source ${CMAKE_CURRENT_BINARY_DIR}/tourney_engine/${folder}.cpp)
      file(CONFIGURE OUTPUT ${source} CONTENT "${text}")
      target_sources(tourney_engine PRIVATE ${source})
    endif()
  endforeach()
endfunction()

if(EXISTS "${TOURNEY_INSTALLED_ENGINE}" AND NOT TOURNEY_COMPILE_ENGINE)
  add_library(tourney::engine STATIC IMPORTED)
  set_target_properties(tourney::engine PROPERTIES IMPORTED_LOCATION ${TOURNEY_INSTALLED_ENGINE}
                                                   INTERFACE_LINK_LIBRARIES "${_tourney_libraries}"
                                                   INTERFACE_COMPILE_DEFINITIONS TOURNEY_PRECOMPILED)
else()
  add_library(tourney_engine STATIC EXCLUDE_FROM_ALL)
  add_library(tourney::engine ALIAS tourney_engine)
  target_link_libraries(tourney_engine PUBLIC ${_tourney_libraries})
  target_compile_definitions(tourney_engine PUBLIC TOURNEY_PRECOMPILED)
  set_target_properties(tourney_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
  _tourney_add_engine_sources()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/add_study.cmake)
