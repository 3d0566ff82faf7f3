# Tests that need nvcc. Those named gpu.* also need a GPU, and skip without one.

tourney_add_study(faulty_study programs/faulty_study.cu)
add_test_program(faulty_study)
add_dependencies(all_tests first_study)

# head_to_head with a few variants of each family, which compile sooner in one source.
tourney_add_study(head_to_head_sample ../studies/head_to_head.cu)
add_test_program(head_to_head_sample)
target_compile_definitions(head_to_head_sample PRIVATE TOURNEY_VARIANT_LIMIT=2)
add_test(NAME head_to_head.list COMMAND head_to_head_sample list)
set_tests_properties(head_to_head.list PROPERTIES
                     PASS_REGULAR_EXPRESSION "mamba2_chunk_scan-b1h4s8192ds256 +[0-9]+ variants")

add_custom_command(OUTPUT tuned_toy.cuh DEPENDS scripted_study
  COMMAND scripted_study tune toy-4 toy-32 toy-1000 --again --store toy_store
  COMMAND ${CMAKE_COMMAND} -E env SCRIPTED_GPU=Other $<TARGET_FILE:scripted_study> tune toy-4 --again --store toy_store
  COMMAND scripted_study export --store toy_store --include helpers/toy_family.hpp --out tuned_toy.cuh
          --gpu "Scripted GPU" --gpu Other)
add_host_program(simulated_study programs/simulated_study.cpp)
add_custom_command(OUTPUT tuned_tiled.cuh DEPENDS simulated_study
  COMMAND ${CMAKE_COMMAND} -E rm -rf tiled_store
  COMMAND simulated_study tune --range m=64:8192,k=64:8192,n=64:8192 --seconds 600 --store tiled_store
  COMMAND simulated_study export --store tiled_store --include helpers/tiled_family.hpp --out tuned_tiled.cuh)
add_executable(exported_toy programs/exported_toy.cu tuned_toy.cuh tuned_tiled.cuh)
add_test_program(exported_toy)
target_include_directories(exported_toy PRIVATE ${CMAKE_CURRENT_BINARY_DIR} ../studies/examples)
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

# Exports to C and PyTorch, with the host in place of a GPU.
tourney_add_study(host_study ship/study.cu)
add_test_program(host_study)
foreach(language c python)
  add_test(NAME ship.${language} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/ship/run ${language}
                                         $<TARGET_FILE:host_study> ${CMAKE_CUDA_COMPILER})
  set_tests_properties(ship.${language} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# The streaming families also build for Ampere.
tourney_add_study(ampere_study programs/ampere_study.cu)
add_test_program(ampere_study)
target_compile_definitions(ampere_study PRIVATE TOURNEY_VARIANT_LIMIT=1)
set_target_properties(ampere_study PROPERTIES CUDA_ARCHITECTURES 80-real)

# One source, compiled in shards, on demand, and with too many variants to compile ahead.
foreach(name many_variants many_on_demand)
  tourney_add_study(${name} programs/many_variants.cu)
  add_test_program(${name})
endforeach()
target_compile_definitions(many_variants PRIVATE NUMBERS=40)
target_compile_definitions(many_on_demand PRIVATE NUMBERS=2001 ON_DEMAND)
add_test(NAME shards COMMAND many_variants list)
set_tests_properties(shards PROPERTIES PASS_REGULAR_EXPRESSION " 80 variants")
add_test(NAME on_demand COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/on_demand.sh $<TARGET_FILE:many_on_demand>)
add_test(NAME rejects.too_many_variants.nvcc
         COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --extended-lambda --expt-relaxed-constexpr --ptx
                 -o /dev/null -DNUMBERS=30000 -I${PROJECT_SOURCE_DIR}/include -I${TOURNEY_CUPTI_INCLUDE_DIR}
                 ${CMAKE_CURRENT_SOURCE_DIR}/programs/many_variants.cu)
set_tests_properties(rejects.too_many_variants.nvcc PROPERTIES
                     PASS_REGULAR_EXPRESSION "^[^\n]*too many variants to compile ahead; add tourney::on_demand")

if(TARGET large_spaces)
  add_dependencies(all_tests large_spaces hard_spaces)
  add_test(NAME large_spaces.compile COMMAND large_spaces compile cub_scan_f32 --variants 2 --compilers 1)
  set_tests_properties(large_spaces.compile PROPERTIES PASS_REGULAR_EXPRESSION " 0 failed"
                       ENVIRONMENT TOURNEY_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
endif()

add_dependencies(all_tests models)
add_test(NAME models.compile COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/models.sh $<TARGET_FILE:models>)
set_tests_properties(models.compile PROPERTIES COST 90)

# Plain source files, which NVRTC compiles.
add_host_program(scripted_t1 programs/scripted_t1.cpp)
tourney_add_study(file_study programs/file_study.cu)
add_test_program(file_study)
add_test(NAME nvrtc COMMAND unit_tests --test-suite=nvrtc)
set_tests_properties(nvrtc PROPERTIES FAIL_REGULAR_EXPRESSION ${none_ran})
set(t1_test ${CMAKE_CURRENT_SOURCE_DIR}/gpu/t1.sh $<TARGET_FILE:tourney_tool> $<TARGET_FILE:file_study>)
add_test(NAME t1.example COMMAND ${t1_test})

function(add_gpu_test name)
  add_test(NAME gpu.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/needs_gpu.sh ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
endfunction()
add_gpu_test(faults $<TARGET_FILE:unit_tests> --test-suite=gpu)
add_gpu_test(own_objective $<TARGET_FILE:faulty_study> tune typed-4096 --objective wall_time --again
             --store ${CMAKE_CURRENT_BINARY_DIR}/wall_time)
add_gpu_test(shards $<TARGET_FILE:many_variants> check)
add_gpu_test(on_demand ${CMAKE_CURRENT_SOURCE_DIR}/gpu/on_demand.sh $<TARGET_FILE:many_on_demand> gpu)
add_gpu_test(t1 ${t1_test} ${CMAKE_CUDA_COMPILER})
add_gpu_test(shipped $<TARGET_FILE:shipped_launches>)
add_gpu_test(tutorial ${CMAKE_CURRENT_SOURCE_DIR}/gpu/tutorial.sh $<TARGET_FILE:first_study>
             ${CMAKE_CUDA_COMPILER})
add_gpu_test(pytorch ${CMAKE_CURRENT_SOURCE_DIR}/gpu/pytorch.sh $<TARGET_FILE:first_study>)
add_gpu_test(families ${CMAKE_CURRENT_SOURCE_DIR}/gpu/families.sh
             $<TARGET_FILE:head_to_head_sample> 50)
add_gpu_test(models ${CMAKE_CURRENT_SOURCE_DIR}/gpu/models.sh $<TARGET_FILE:models> 12)

include(${CMAKE_CURRENT_LIST_DIR}/kernels.cmake)
