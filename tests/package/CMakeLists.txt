if(TARGET head_to_head)
  set(nvcc ${CMAKE_CUDA_COMPILER})
endif()

foreach(way archive git)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way}
                                       ${PROJECT_BINARY_DIR} "${CMAKE_PREFIX_PATH}" ${nvcc})
  set_tests_properties(package.${way} PROPERTIES COST 100)
endforeach()

add_test(NAME package.configure COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure.sh ${PROJECT_BINARY_DIR}
                                        "${CMAKE_PREFIX_PATH}" ${nvcc})
add_test(NAME package.gpu_scripts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu_scripts.sh)
add_test(NAME package.macros COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/macros.sh ${CMAKE_CXX_COMPILER})

# Each public header compiles alone, and without any library. Programs among the tests do that for
# tourney.cuh and dispatch.cuh.
set(flags -std=c++20 -DTOURNEY_PRECOMPILED -I${PROJECT_SOURCE_DIR}/include)
foreach(header tourney.hpp arms/arm.hpp retrieval/nearest.hpp)
  add_test(NAME alone.${header} COMMAND ${CMAKE_CXX_COMPILER} ${flags} -fsyntax-only
                                        -include tourney/${header} -x c++ /dev/null)
endforeach()
if(nvcc)
  add_test(NAME alone.family.cuh
           COMMAND ${nvcc} ${flags} --extended-lambda --expt-relaxed-constexpr --ptx -o /dev/null
                   -include tourney/family.cuh -x cu /dev/null)
endif()
