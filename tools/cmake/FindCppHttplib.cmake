# Defines CppHttplib::CppHttplib. The package's own CMake files are no help: Debian has none, and
# conda-forge's pull in compression libraries that tourney does not use.

find_path(CppHttplib_INCLUDE_DIR httplib.h)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CppHttplib REQUIRED_VARS CppHttplib_INCLUDE_DIR)
if(NOT CppHttplib_FOUND OR TARGET CppHttplib::CppHttplib)
  return()
endif()

add_library(CppHttplib::CppHttplib INTERFACE IMPORTED)
target_include_directories(CppHttplib::CppHttplib INTERFACE ${CppHttplib_INCLUDE_DIR})

# Debian splits the header from a shared library, whose build flags every user must repeat.
file(STRINGS ${CppHttplib_INCLUDE_DIR}/httplib.h definitions REGEX "^inline Client::Client" LIMIT_COUNT 1)
if(NOT definitions)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(CppHttplib_SHARED REQUIRED IMPORTED_TARGET cpp-httplib)
  target_link_libraries(CppHttplib::CppHttplib INTERFACE PkgConfig::CppHttplib_SHARED)
endif()
