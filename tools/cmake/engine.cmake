# Defines tourney::engine over `_tourney_libraries`: the installed one if it suits this project, and
# otherwise one that is compiled here.

# As in "libstdcxx 12 abi 1", under the flags of the whole project.
function(_tourney_name_standard_library result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags UNIX_COMMAND
                     "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  get_directory_property(definitions COMPILE_DEFINITIONS)
  list(TRANSFORM definitions PREPEND -D)
  get_directory_property(options COMPILE_OPTIONS)
  list(APPEND options ${definitions})
  list(FILTER options INCLUDE REGEX "^(-D_GLIBCXX|-stdlib=)")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} ${options} -std=c++20 -E -P
                          ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/standard_library.cpp
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "tourney_standard_library = \"([^\"]+)" text "${text}")
  set(${result} ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

function(_tourney_import_engine)
  add_library(tourney::engine STATIC IMPORTED)
  set_target_properties(tourney::engine PROPERTIES IMPORTED_LOCATION ${TOURNEY_INSTALLED_ENGINE})
  target_link_libraries(tourney::engine INTERFACE ${_tourney_libraries})
  target_sources(tourney::engine INTERFACE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/standard_library.cpp)
  target_compile_definitions(tourney::engine INTERFACE TOURNEY_PRECOMPILED
                             "TOURNEY_ENGINE_STANDARD_LIBRARY=\"${_tourney_standard_library}\"")
endfunction()

function(_tourney_compile_engine)
  add_library(tourney_engine STATIC EXCLUDE_FROM_ALL)
  add_library(tourney::engine ALIAS tourney_engine)
  target_link_libraries(tourney_engine PUBLIC ${_tourney_libraries})
  target_compile_definitions(tourney_engine PUBLIC TOURNEY_PRECOMPILED)
  set_target_properties(tourney_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)

  # Without a build type CMake does not optimise, and an arm's computing counts in its readiness.
  if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
    target_compile_options(tourney_engine PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
  endif()

  # Half of a source's time goes to the JSON and fmt code that all of them share. So the folders are
  # dealt into no more sources than can be compiled at once, and into four at least, to bound memory.
  include(ProcessorCount)
  ProcessorCount(count)
  if(TOURNEY_ENGINE_SOURCES)
    set(count ${TOURNEY_ENGINE_SOURCES})
  elseif(count LESS 4)
    set(count 4)
  endif()
  file(GLOB folders RELATIVE ${TOURNEY_INCLUDE_DIR}/tourney ${TOURNEY_INCLUDE_DIR}/tourney/*
       ${TOURNEY_INCLUDE_DIR}/tourney/*/*)
  set(sources "")
  foreach(folder IN LISTS folders)
    file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${TOURNEY_INCLUDE_DIR}
         ${TOURNEY_INCLUDE_DIR}/tourney/${folder}/*.ipp)
    if(parts)
      list(TRANSFORM parts REPLACE "(.+)" "#include <\\1>\n")
      list(JOIN parts "" text)
      list(LENGTH sources dealt)
      math(EXPR share "${dealt} % ${count}")
      string(APPEND text_${share} "${text}")
      list(APPEND sources ${share})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES sources)
  foreach(share IN LISTS sources)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/tourney_engine/part_${share}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "${text_${share}}")
    target_sources(tourney_engine PRIVATE ${source})
  endforeach()
endfunction()

_tourney_name_standard_library(_tourney_standard_library)
set(_tourney_built_with "${_tourney_standard_library}, ${_tourney_linked_libraries}")
if(TOURNEY_SANITIZE)
  string(APPEND _tourney_built_with ", sanitizers ${TOURNEY_SANITIZE}")
endif()

if(TOURNEY_COMPILE_ENGINE OR NOT EXISTS "${TOURNEY_INSTALLED_ENGINE}")
  _tourney_compile_engine()
elseif(_tourney_built_with STREQUAL TOURNEY_INSTALLED_ENGINE_BUILT_WITH)
  _tourney_import_engine()
else()
  message(STATUS "tourney: compiling the engine, since the installed one was built with "
                 "${TOURNEY_INSTALLED_ENGINE_BUILT_WITH}, and this project has ${_tourney_built_with}")
  _tourney_compile_engine()
endif()
