# Defines BoostHana::BoostHana. Boost's own CMake files come only with its compiled libraries, which
# Hana does not need. The version is Boost's.

find_path(BoostHana_INCLUDE_DIR boost/hana/define_struct.hpp)
if(EXISTS ${BoostHana_INCLUDE_DIR}/boost/version.hpp)
  file(STRINGS ${BoostHana_INCLUDE_DIR}/boost/version.hpp line REGEX "^#define BOOST_LIB_VERSION")
  string(REGEX REPLACE ".*\"([0-9]+)_([0-9]+).*" "\\1.\\2" BoostHana_VERSION "${line}")
endif()
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BoostHana REQUIRED_VARS BoostHana_INCLUDE_DIR BoostHana_VERSION
                                  VERSION_VAR BoostHana_VERSION)
if(BoostHana_FOUND AND NOT TARGET BoostHana::BoostHana)
  add_library(BoostHana::BoostHana INTERFACE IMPORTED)
  target_include_directories(BoostHana::BoostHana INTERFACE ${BoostHana_INCLUDE_DIR})
endif()
