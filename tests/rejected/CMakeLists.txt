# One test for each mistake in rejected.cpp. nvcc takes seconds for each, so it gets one from each
# stage of the checks.
set(under_nvcc NO_TOLERANCE NO_VARIANTS NO_LAUNCH IMPOSSIBLE_SHAPE NO_SEARCH MANY_ROUNDS ZERO_BUDGET)

set(source ${CMAKE_CURRENT_SOURCE_DIR}/rejected.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})

add_library(accepted_study OBJECT ${source})
add_test_program(accepted_study)
target_link_libraries(accepted_study PRIVATE tourney::engine)

set(common -std=c++20 -DTOURNEY_PRECOMPILED -I${PROJECT_SOURCE_DIR}/include)
set(headers ${CMAKE_CURRENT_BINARY_DIR}/headers.hpp)
file(CONFIGURE OUTPUT ${headers} CONTENT "#include <tourney/tourney.hpp>\n")
add_test(NAME rejects.precompile COMMAND ${CMAKE_CXX_COMPILER} ${common} ${headers} -o ${headers}.gch)
set_tests_properties(rejects.precompile PROPERTIES FIXTURES_SETUP headers)

set(host ${CMAKE_CXX_COMPILER} -fsyntax-only -include ${headers} ${common} ${source})
set(nvcc ${CMAKE_CUDA_COMPILER} -x cu --ptx -o /dev/null ${common} ${source})

file(STRINGS ${source} mistakes REGEX "defined\\([A-Z_]+\\) +// ")
foreach(line IN LISTS mistakes)
  string(REGEX MATCH "defined\\(([A-Z_]+)\\) +// (.*)" line "${line}")
  string(TOLOWER ${CMAKE_MATCH_1} name)
  set(compilers host)
  if(TARGET head_to_head AND CMAKE_MATCH_1 IN_LIST under_nvcc)
    list(APPEND compilers nvcc)
  endif()
  foreach(compiler IN LISTS compilers)
    add_test(NAME rejects.${name}.${compiler}
             COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${${compiler}};-D${CMAKE_MATCH_1}"
                     "-DEXPECTED=${CMAKE_MATCH_2}" -P ${CMAKE_CURRENT_SOURCE_DIR}/first_error.cmake)
    set_tests_properties(rejects.${name}.${compiler} PROPERTIES FIXTURES_REQUIRED headers)
  endforeach()
endforeach()
