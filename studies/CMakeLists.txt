if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.6)
  message(FATAL_ERROR
    "The shipped studies need CUDA 12.6 or later, and ${CMAKE_CUDA_COMPILER} is "
    "${CMAKE_CUDA_COMPILER_VERSION}. tools/build installs a newer one, and -DTOURNEY_STUDIES=OFF "
    "leaves them out.")
endif()

set(shipped_families matmul matmul_split_k attention fp8_attention grouped_gemm swiglu softmax
                     rms_norm rope gdn_fwd_h mamba2_chunk_scan)
list(TRANSFORM shipped_families REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/kernels/\\1/\\1.cuh")

tourney_add_study(head_to_head head_to_head.cu FAMILIES ${shipped_families})
target_include_directories(head_to_head PRIVATE ${PROJECT_SOURCE_DIR})

tourney_add_study(models models.cu)
target_include_directories(models PRIVATE ${PROJECT_SOURCE_DIR})

if(CMAKE_CUDA_COMPILER_VERSION MATCHES "^13\\.[0-2]\\.")
  foreach(name large_spaces hard_spaces)
    tourney_add_study(${name} ${name}.cu)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    # g++ takes an empty member of CUB's scan dispatch for an uninitialized one.
    target_compile_options(${name} PRIVATE -Xcompiler=-Wno-maybe-uninitialized)
  endforeach()
else()
  message(NOTICE "large_spaces and hard_spaces are left out, since CUB's families need CUDA 13.0 to 13.2.")
endif()

tourney_add_study(first_study examples/first_study.cu)
