# Finds what tourney is built with, and refuses what is older than tools/oldest_versions tries.

function(_tourney_require_tools)
  if(CMAKE_VERSION VERSION_LESS 3.22)
    message(FATAL_ERROR "tourney needs CMake 3.22 or later, and this is ${CMAKE_VERSION}.")
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
    message(FATAL_ERROR
      "tourney needs g++ 12 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
      "Install g++-12, and configure a new build folder with CXX=g++-12 CUDAHOSTCXX=g++-12 in the "
      "environment.")
  endif()
endfunction()

# Finds a package, or adds to `lacking`. The version is compared here, since some packages
# take a later major version for an unsuitable one.
macro(_tourney_find package oldest)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    string(APPEND lacking "  ${package} ${oldest} or later: not found\n")
  else()
    # CMake's own modules have had three names for it.
    string(TOUPPER ${package} upper)
    string(REGEX MATCH "[0-9.]+" found
           "${${package}_VERSION} ${${upper}_VERSION} ${${upper}_VERSION_STRING}")
    if(found VERSION_LESS ${oldest})
      string(APPEND lacking "  ${package} ${oldest} or later: found ${found}\n")
    endif()
  endif()
endmacro()

# Defines the libraries' targets, or names all that are missing at once. Sets `description` to what
# compiled code depends on: those that are linked, and not only included.
function(_tourney_require_libraries description)
  list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(lacking "")
  find_package(Threads REQUIRED)
  _tourney_find(OpenSSL 3.0)
  _tourney_find(ZLIB 1.2)
  _tourney_find(nlohmann_json 3.11)
  _tourney_find(fmt 9.1)
  _tourney_find(CLI11 2.1)
  _tourney_find(Eigen3 3.4 NO_MODULE)
  _tourney_find(BoostHana 1.74)
  _tourney_find(CppHttplib 0.11.4)
  if(TOURNEY_TESTS)
    _tourney_find(doctest 2.4.9)
  endif()
  if(lacking)
    message(FATAL_ERROR
      "tourney needs these libraries:\n${lacking}"
      "To get all that it uses, on any Linux:\n"
      "  micromamba create -p DIR -c conda-forge cpp-httplib nlohmann_json fmt cli11 doctest eigen "
      "libboost-headers openssl=3 zlib\n"
      "and configure a new build folder with -DCMAKE_PREFIX_PATH=DIR. In a checkout, "
      "TOURNEY_LIBRARIES=conda tools/build does both. Or, from Debian 12 on:\n"
      "  apt-get install libcpp-httplib-dev nlohmann-json3-dev libfmt-dev libcli11-dev doctest-dev "
      "libeigen3-dev libboost-dev libssl-dev zlib1g-dev libbrotli-dev pkg-config\n"
      "Ubuntu 22.04's packages are too old.")
  endif()
  string(REGEX MATCH "^[0-9]+" openssl ${OPENSSL_VERSION})
  set(${description} "cpp-httplib ${CppHttplib_VERSION} (${CppHttplib_FORM}), OpenSSL ${openssl}"
      PARENT_SCOPE)
endfunction()

# Defines tourney::cupti. NVIDIA's installers may put CUPTI under extras/, where CMake's own
# CUDA::cupti has no headers before 3.24.
macro(_tourney_require_toolkit)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.4)
    message(FATAL_ERROR
      "tourney needs CUDA 12.4 or later, and ${CMAKE_CUDA_COMPILER} is "
      "${CMAKE_CUDA_COMPILER_VERSION}. Configure a new build folder with CUDACXX set to a newer "
      "nvcc. In a checkout, tools/build installs one.")
  endif()
  find_package(CUDAToolkit REQUIRED)
  if(NOT TARGET tourney::cupti)
    set(extras ${CUDAToolkit_BIN_DIR}/../extras/CUPTI ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI)
    find_path(TOURNEY_CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${extras}
              PATH_SUFFIXES include NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
    find_library(TOURNEY_CUPTI_LIBRARY cupti HINTS ${CUDAToolkit_LIBRARY_DIR} ${extras}
                 PATH_SUFFIXES lib64 lib NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH)
    if(NOT TOURNEY_CUPTI_INCLUDE_DIR OR NOT TOURNEY_CUPTI_LIBRARY)
      message(FATAL_ERROR
        "tourney times kernels with CUPTI, and the toolkit of ${CMAKE_CUDA_COMPILER} has none. "
        "Install its package cuda-cupti-dev, or set TOURNEY_CUPTI_INCLUDE_DIR and "
        "TOURNEY_CUPTI_LIBRARY.")
    endif()
    add_library(tourney::cupti UNKNOWN IMPORTED GLOBAL)
    set_target_properties(tourney::cupti PROPERTIES IMPORTED_LOCATION ${TOURNEY_CUPTI_LIBRARY})
    target_include_directories(tourney::cupti INTERFACE ${TOURNEY_CUPTI_INCLUDE_DIR}
                                                        ${CUDAToolkit_INCLUDE_DIRS})
  endif()
endmacro()
