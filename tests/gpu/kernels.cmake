# The shipped kernels, run directly. This needs add_gpu_test.

add_executable(kernel_tests programs/kernels/main.cu)
add_executable(wrong_target programs/kernels/wrong_target.cu)
foreach(name kernel_tests wrong_target)
  add_test_program(${name})
  target_link_libraries(${name} PRIVATE tourney::family)
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 20)
endforeach()
set_target_properties(wrong_target PROPERTIES CUDA_ARCHITECTURES 90-real)

add_test(NAME kernels.limits COMMAND kernel_tests limits)
add_test(NAME kernels.targets COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu/kernel_targets.sh
                                      ${CMAKE_CUDA_COMPILER} ${PROJECT_SOURCE_DIR})
foreach(name alignments neighbours peaks)
  add_gpu_test(kernels.${name} $<TARGET_FILE:kernel_tests> ${name})
endforeach()
add_gpu_test(kernels.wrong_target $<TARGET_FILE:wrong_target>)
