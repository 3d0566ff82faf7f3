# One test for each mistake in rejected.cpp and each compiler.

set(source ${CMAKE_CURRENT_SOURCE_DIR}/rejected.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})

add_library(accepted_study OBJECT EXCLUDE_FROM_ALL ${source})
target_link_libraries(accepted_study PRIVATE tourney::engine)
add_dependencies(all_tests accepted_study)

set(common -std=c++20 -DTOURNEY_PRECOMPILED -I${PROJECT_SOURCE_DIR}/include ${source})
set(compilers host)
set(host ${CMAKE_CXX_COMPILER} -fsyntax-only ${common})
if(TARGET head_to_head)
  list(APPEND compilers nvcc)
  set(nvcc ${CMAKE_CUDA_COMPILER} -x cu --ptx -o /dev/null ${common})
endif()

file(STRINGS ${source} mistakes REGEX "defined\\([A-Z_]+\\) +// ")
foreach(line IN LISTS mistakes)
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// (.*)" line "${line}")
  string(TOLOWER ${CMAKE_MATCH_1} name)
  foreach(compiler IN LISTS compilers)
    add_test(NAME rejects.${name}.${compiler}
             COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${${compiler}};-D${CMAKE_MATCH_1}"
                     "-DEXPECTED=${CMAKE_MATCH_2}" -P ${CMAKE_CURRENT_SOURCE_DIR}/first_error.cmake)
  endforeach()
endforeach()
