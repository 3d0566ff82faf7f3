# Links the digests of a study's object files into it: what a stored result was measured on.
function(_tourney_digest_objects name source tags)
  set(table ${CMAKE_CURRENT_BINARY_DIR}/${name}_digests.s)
  cmake_path(GET source FILENAME source)
  add_custom_command(TARGET ${name} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DOBJECTS=$<TARGET_OBJECTS:${name}>" "-DTAGS=${tags}" -DNAME=${name}
            "-DLIBRARIES=$<TARGET_PROPERTY:${name},LINK_LIBRARIES>" -DSOURCE=${source}
            "-DENGINE_LIBRARIES=$<TARGET_PROPERTY:tourney::engine,INTERFACE_LINK_LIBRARIES>"
            -DOBJCOPY=${CMAKE_OBJCOPY} -DTABLE=${table}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/object_digests.cmake)
  target_link_options(${name} PRIVATE $<HOST_LINK:${table}>)
endfunction()

# tourney_add_study(NAME SOURCE [FAMILIES HEADER...])
#
# Builds a study's source file into the program NAME. The kernels of each family listed are compiled
# in a source of their own, so they build in parallel and only when they change, and the
# family keeps its stored results when anything else changes. Such a header is
# named after its family's tag (softmax.cuh for `struct softmax`), or given as TAG=HEADER. Listed or
# not, a large family is compiled in shards of bounded memory.
function(tourney_add_study name source)
  cmake_parse_arguments(PARSE_ARGV 2 study "" "" FAMILIES)
  if(study_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tourney_add_study takes one source; what is ${study_UNPARSED_ARGUMENTS}?")
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE tourney::engine)
  if(NOT source MATCHES "\\.cu$")
    _tourney_digest_objects(${name} ${source} "")
    return()
  endif()

  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT CUDA IN_LIST languages)
    message(FATAL_ERROR "The study ${name} needs CUDA: write project(... LANGUAGES CXX CUDA)")
  endif()
  _tourney_require_toolkit()
  _tourney_add_peers(${name})
  target_link_libraries(${name} PRIVATE tourney::cupti ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
  # $ORIGIN finds a libcupti that was copied beside the program.
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static
                                           BUILD_RPATH "$ORIGIN" INSTALL_RPATH "$ORIGIN")

  get_property(launcher TARGET ${name} PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET ${name} PROPERTY CUDA_COMPILER_LAUNCHER
               bash ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile_study ${CMAKE_SOURCE_DIR}
               ${CMAKE_BINARY_DIR}/CMakeFiles/tourney_slots ${launcher})

  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}_families)
  set(prelude "#pragma once\n")
  set(tags)
  foreach(family IN LISTS study_FAMILIES)
    if(family MATCHES "^([A-Za-z0-9_:]+)=(.+)$")
      set(tag ${CMAKE_MATCH_1})
      set(header ${CMAKE_MATCH_2})
    else()
      cmake_path(GET family STEM tag)
      set(header ${family})
    endif()
    cmake_path(ABSOLUTE_PATH header NORMALIZE)
    set(checks "template tourney::detail::family_checks<${tag}> tourney::detail::compile_checks<${tag}>();\n")
    set(variants "template std::vector<tourney::detail::prepare_function<${tag}>> tourney::detail::compile_variants<${tag}>();\n")
    set(includes "#include \"${header}\"\n#include <tourney/family/compiled.cuh>\n")
    string(MAKE_C_IDENTIFIER ${tag} stem)
    file(CONFIGURE OUTPUT ${generated}/${stem}.cu @ONLY
         CONTENT "${includes}${variants}#ifndef TOURNEY_SHARD\n${checks}#endif\n")
    target_sources(${name} PRIVATE ${generated}/${stem}.cu)
    list(APPEND tags ${tag})
    string(APPEND prelude "${includes}extern ${variants}extern ${checks}")
  endforeach()
  _tourney_digest_objects(${name} ${source} "${tags}")
  if(study_FAMILIES)
    file(CONFIGURE OUTPUT ${generated}/prelude.cuh CONTENT "${prelude}" @ONLY)
    set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS
                 --pre-include=${generated}/prelude.cuh)
  endif()
endfunction()
