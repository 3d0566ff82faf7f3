# Defines BoostHana::BoostHana. Boost's own CMake files come only with its compiled libraries, which
# Hana does not need.

find_path(BoostHana_INCLUDE_DIR boost/hana/define_struct.hpp)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(BoostHana REQUIRED_VARS BoostHana_INCLUDE_DIR)
if(BoostHana_FOUND AND NOT TARGET BoostHana::BoostHana)
  add_library(BoostHana::BoostHana INTERFACE IMPORTED)
  target_include_directories(BoostHana::BoostHana INTERFACE ${BoostHana_INCLUDE_DIR})
endif()
