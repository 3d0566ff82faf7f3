# The libraries that `bench` times the shipped families against. They are loaded at run time, so
# only their headers are looked for.

option(TOURNEY_PEERS "Give studies cuBLAS and cuDNN as peers, where they are found" ON)

# Defines TOURNEY_<LIBRARY>_HEADER for `target`, if nvcc compiles `header` and `suits` holds there.
# It is a whole path, so that no other header of that name can take its place.
function(_tourney_add_peer target library header suits)
  string(TOUPPER TOURNEY_${library}_HEADER path)
  find_file(${path} ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS} DOC "The header of ${library}")
  string(MD5 key "${${path}} ${CMAKE_CUDA_COMPILER}")
  set(usable _tourney_${library}_${key})
  if(NOT DEFINED ${usable})
    set(${usable} OFF CACHE INTERNAL "")
    if(${path})
      set(probe ${CMAKE_BINARY_DIR}/CMakeFiles/tourney_${library}.cu)
      file(WRITE ${probe} "#include \"${${path}}\"\nstatic_assert(${suits}, \"\");\nint main() {}\n")
      try_compile(${usable} ${CMAKE_BINARY_DIR} ${probe} OUTPUT_VARIABLE output)
      file(WRITE ${probe}.log "${output}")
    endif()
    if(${usable})
      message(STATUS "tourney: ${library} is a peer, from ${${path}}")
    elseif(${path})
      message(STATUS "tourney: ${library} is no peer: ${${path}} must compile, with ${suits}; "
                     "see ${probe}.log")
    else()
      message(STATUS "tourney: ${library} is no peer: set ${path} to its ${header}")
    endif()
  endif()
  if(${usable})
    target_compile_definitions(${target} PRIVATE "${path}=\"${${path}}\"")
  endif()
endfunction()

function(_tourney_add_peers target)
  if(TOURNEY_PEERS)
    _tourney_add_peer(${target} cuBLAS cublas_v2.h "CUBLAS_VER_MAJOR == __CUDACC_VER_MAJOR__")
    _tourney_add_peer(${target} cuDNN cudnn_graph.h "CUDNN_VERSION >= 91300")
  endif()
endfunction()
