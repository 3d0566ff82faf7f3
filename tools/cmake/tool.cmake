# The tourney command. With nvcc it also runs the kernels of T1 files, whose variants NVRTC compiles
# when they are needed. So only the engine's own few kernels are compiled here.

get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(CUDA IN_LIST languages)
  _tourney_require_toolkit()
  add_executable(tourney_tool tools/tourney.cu)
  target_link_libraries(tourney_tool PRIVATE tourney::cupti)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  if(architectures MATCHES "^[0-9]")
    list(APPEND architectures 75-virtual) # Any other GPU's driver compiles them from this.
  endif()
  # CMake leaves out of an installed program's paths a toolkit in the checkout, such as .deps/ has.
  cmake_path(GET TOURNEY_CUPTI_LIBRARY PARENT_PATH cupti_folder)
  set_target_properties(tourney_tool PROPERTIES INSTALL_RPATH "$ORIGIN;${cupti_folder}")
  set_target_properties(tourney_tool PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static
                        CUDA_ARCHITECTURES "${architectures}" BUILD_RPATH "$ORIGIN")
else()
  add_executable(tourney_tool tools/tourney.cpp)
endif()
set_target_properties(tourney_tool PROPERTIES OUTPUT_NAME tourney)
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set_target_properties(tourney_tool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
endif()
target_link_libraries(tourney_tool PRIVATE tourney::engine)
