# Run before a study is linked. Writes TABLE, the assembly of the text that measure/code_digest.ipp
# reads: a digest for each of TAGS, over OBJECTS but for the other families' and SOURCE's, and one
# over all.
cmake_minimum_required(VERSION 3.22)

set(assembly ".section .note.GNU-stack,\"\",%progbits\n")

# A study also holds how it was compiled.
foreach(object IN LISTS OBJECTS)
  if(EXISTS ${object}.recipe)
    string(APPEND assembly ".section .rodata\n.globl tourney_recipe\n"
                           "tourney_recipe: .incbin \"${object}.recipe\"\n.byte 0\n")
    break()
  endif()
endforeach()

# A library of the user's may hold any of the code, and only the whole program covers it. From
# CMake 4.1 on, a target's libraries may also list those of the engine.
list(REMOVE_ITEM LIBRARIES "" ${ENGINE_LIBRARIES})
list(FILTER LIBRARIES EXCLUDE REGEX "^(tourney::|CUDA::|::@|dl$)")
if(LIBRARIES)
  file(WRITE ${TABLE} "${assembly}")
  return()
endif()

foreach(object IN LISTS OBJECTS)
  # Debugging data and local symbols name temporary files, which differ in every build.
  execute_process(COMMAND ${OBJCOPY} --strip-unneeded ${object} ${TABLE}.o COMMAND_ERROR_IS_FATAL ANY)
  file(SHA256 ${TABLE}.o digest)
  cmake_path(GET object STEM LAST_ONLY compiled)
  string(APPEND all ${digest})
  if(object MATCHES "/${NAME}_families/([^/]+)\\.cu\\.o$")
    set(family_${CMAKE_MATCH_1} ${digest})
  elseif(NOT compiled STREQUAL SOURCE)
    string(APPEND common ${digest})
  endif()
endforeach()
file(REMOVE ${TABLE}.o)

string(SHA256 digest "${all}")
set(lines "\\n* ${digest}")
foreach(tag IN LISTS TAGS)
  string(MAKE_C_IDENTIFIER ${tag} stem)
  if(DEFINED family_${stem})
    string(SHA256 digest "${family_${stem}}${common}")
    string(APPEND lines "\\n${tag} ${digest}")
  endif()
endforeach()
file(WRITE ${TABLE} "${assembly}.section .rodata\n.globl tourney_object_digests
tourney_object_digests: .asciz \"${lines}\"\n")
