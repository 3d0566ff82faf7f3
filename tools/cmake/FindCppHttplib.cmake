# Defines CppHttplib::CppHttplib, and CppHttplib_FORM as "header" or "shared". The package's own
# CMake files are no help: Debian has none, and conda-forge's pull in compression libraries that
# tourney does not use.

find_path(CppHttplib_INCLUDE_DIR httplib.h)
if(CppHttplib_INCLUDE_DIR)
  set(header ${CppHttplib_INCLUDE_DIR}/httplib.h)
  file(STRINGS ${header} line REGEX "^#define CPPHTTPLIB_VERSION \"" LIMIT_COUNT 1)
  string(REGEX MATCH "[0-9]+\\.[0-9.]+" CppHttplib_VERSION "${line}")

  # Debian splits the header from a shared library, whose build flags every user must repeat.
  file(STRINGS ${header} definitions REGEX "^inline Client::Client" LIMIT_COUNT 1)
  if(definitions)
    set(CppHttplib_FORM header)
  else()
    find_package(PkgConfig QUIET)
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(CppHttplib_SHARED QUIET IMPORTED_TARGET cpp-httplib)
    endif()
    if(CppHttplib_SHARED_FOUND)
      set(CppHttplib_FORM shared)
    endif()
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CppHttplib VERSION_VAR CppHttplib_VERSION
  REQUIRED_VARS CppHttplib_INCLUDE_DIR CppHttplib_VERSION CppHttplib_FORM)
if(CppHttplib_FOUND AND NOT TARGET CppHttplib::CppHttplib)
  add_library(CppHttplib::CppHttplib INTERFACE IMPORTED)
  target_include_directories(CppHttplib::CppHttplib INTERFACE ${CppHttplib_INCLUDE_DIR})
  if(CppHttplib_FORM STREQUAL "shared")
    target_link_libraries(CppHttplib::CppHttplib INTERFACE PkgConfig::CppHttplib_SHARED)
  endif()
endif()
