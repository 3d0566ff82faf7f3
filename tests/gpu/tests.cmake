# Tests that need nvcc. Those named gpu.* also need a GPU, and skip without one.

tourney_add_study(faulty_study programs/faulty_study.cu)
add_test_program(faulty_study)
add_dependencies(all_tests first_study)

# head_to_head with a few variants of each family.
tourney_add_study(head_to_head_sample ../studies/head_to_head.cu FAMILIES ${shipped_families})
add_test_program(head_to_head_sample)
target_compile_definitions(head_to_head_sample PRIVATE TOURNEY_VARIANT_LIMIT=2)
add_test(NAME head_to_head.list COMMAND head_to_head_sample list)
set_tests_properties(head_to_head.list PROPERTIES
                     PASS_REGULAR_EXPRESSION "mamba2_chunk_scan-b1h4s8192ds256 +[0-9]+ variants")

add_custom_command(OUTPUT tuned_toy.cuh DEPENDS scripted_study
  COMMAND scripted_study tune toy-4 toy-32 toy-1000 --again --store toy_store
  COMMAND scripted_study export --store toy_store --include helpers/toy_family.hpp --out tuned_toy.cuh)
add_executable(exported_toy programs/exported_toy.cu tuned_toy.cuh)
add_test_program(exported_toy)
target_include_directories(exported_toy PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(exported_toy PRIVATE tourney::family)
set_target_properties(exported_toy PROPERTIES CUDA_STANDARD 20)
add_test(NAME exported_toy COMMAND exported_toy)

foreach(source ../studies/examples/use_tuned.cu programs/shipped_launches.cu)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  add_test_program(${name})
  target_link_libraries(${name} PRIVATE tourney::family)
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 20)
endforeach()

# The streaming families also build for Ampere.
tourney_add_study(ampere_study programs/ampere_study.cu)
add_test_program(ampere_study)
target_compile_definitions(ampere_study PRIVATE TOURNEY_VARIANT_LIMIT=1)
set_target_properties(ampere_study PROPERTIES CUDA_ARCHITECTURES 80-real)

function(add_gpu_test name)
  add_test(NAME gpu.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/needs_gpu.sh ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endfunction()
add_gpu_test(faults $<TARGET_FILE:unit_tests> --test-suite=gpu)
add_gpu_test(shipped $<TARGET_FILE:shipped_launches>)
add_gpu_test(tutorial ${CMAKE_CURRENT_SOURCE_DIR}/gpu/tutorial.sh $<TARGET_FILE:first_study>
             ${CMAKE_CUDA_COMPILER})
add_gpu_test(families ${CMAKE_CURRENT_SOURCE_DIR}/gpu/families.sh
             $<TARGET_FILE:head_to_head_sample> 50)

include(${CMAKE_CURRENT_LIST_DIR}/kernels.cmake)
