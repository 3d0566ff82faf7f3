# Installs the headers, the CMake files, and the manual with its examples and recorded data.
# With the tourney command comes the engine that was compiled for it, so that a project's first
# study builds in seconds.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_DATADIR}/cmake/tourney)
configure_package_config_file(tools/cmake/tourney-config.cmake.in tourney-config.cmake
                              INSTALL_DESTINATION ${config_dir}
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(tourney-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/tourney-config.cmake
              ${PROJECT_BINARY_DIR}/tourney-config-version.cmake
        DESTINATION ${config_dir})
install(DIRECTORY tools/cmake/ DESTINATION ${config_dir}
        REGEX "/(developer|package|tool)\\.cmake$|\\.in$" EXCLUDE)
install(DIRECTORY include/tourney kernels TYPE INCLUDE)
install(PROGRAMS tools/all_gpus tools/slurm/shard.sbatch
        DESTINATION ${CMAKE_INSTALL_DATADIR}/tourney)
install(DIRECTORY tools/rivals DESTINATION ${CMAKE_INSTALL_DATADIR}/tourney USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE)
# In their places beside each other, for the manual's links and commands.
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/tourney)
install(DIRECTORY docs studies DESTINATION ${CMAKE_INSTALL_DATADIR}/tourney
        PATTERN CMakeLists.txt EXCLUDE)
if(TOURNEY_TOOL)
  set_target_properties(tourney_tool PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tourney_tool)
  install(FILES $<TARGET_FILE:tourney_engine> TYPE LIB)
endif()

set(CPACK_GENERATOR TGZ)
include(CPack)
