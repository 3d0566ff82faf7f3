# Tests that need nvcc. Those named gpu.* also need a GPU, and skip without one.

tourney_add_study(faulty_study programs/faulty_study.cu)
add_test_program(faulty_study)
add_dependencies(all_tests first_study)

# head_to_head with a few variants of each family. All of them take a quarter of an hour.
tourney_add_study(head_to_head_sample ../studies/head_to_head.cu FAMILIES ${shipped_families})
add_test_program(head_to_head_sample)
target_compile_definitions(head_to_head_sample PRIVATE TOURNEY_VARIANT_LIMIT=2)
add_test(NAME head_to_head.list COMMAND head_to_head_sample list)
set_tests_properties(head_to_head.list PROPERTIES
                     PASS_REGULAR_EXPRESSION "mamba2_chunk_scan-b1h4s8192ds256 +[0-9]+ variants")

function(add_gpu_test name)
  add_test(NAME gpu.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/needs_gpu.sh
                                    $<TARGET_FILE:first_study> ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endfunction()
add_gpu_test(faults $<TARGET_FILE:unit_tests> --test-suite=gpu)
add_gpu_test(families $<TARGET_FILE:head_to_head_sample> check --configs 50)
