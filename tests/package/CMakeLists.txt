if(TARGET head_to_head)
  set(nvcc ${CMAKE_CUDA_COMPILER})
endif()

foreach(way archive git)
  add_test(NAME package.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way}
                                       ${PROJECT_BINARY_DIR} "${CMAKE_PREFIX_PATH}" ${nvcc})
endforeach()

# Each header that declares something outside `detail` compiles alone, and without any library.
set(flags -std=c++20 -DTOURNEY_PRECOMPILED -I${PROJECT_SOURCE_DIR}/include)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include/tourney
     ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/include/*.cuh)
foreach(header IN LISTS headers)
  set(path ${PROJECT_SOURCE_DIR}/include/tourney/${header})
  file(STRINGS ${path} public REGEX "^namespace tourney {")
  if(NOT public AND header MATCHES /)
    continue()
  elseif(header MATCHES "hpp$")
    add_test(NAME alone.${header}
             COMMAND ${CMAKE_CXX_COMPILER} ${flags} -fsyntax-only -include ${path} -x c++ /dev/null)
  elseif(nvcc)
    add_test(NAME alone.${header}
             COMMAND ${nvcc} ${flags} --extended-lambda --expt-relaxed-constexpr --ptx -o /dev/null
                     "-I$<JOIN:$<TARGET_PROPERTY:first_study,INCLUDE_DIRECTORIES>,;-I>"
                     -include ${path} -x cu /dev/null COMMAND_EXPAND_LISTS)
  endif()
endforeach()
