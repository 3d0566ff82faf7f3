set(TOURNEY_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Public data: reference-study/ and landscapes/. Tests that read it skip where it is absent.")

find_package(doctest REQUIRED)
add_custom_target(all_tests)
add_dependencies(all_tests tourney_tool)

# Test code runs once, so it is not worth optimising. The engine that it calls is.
function(add_test_program name)
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_dependencies(all_tests ${name})
endfunction()

# A folder of tests mirrors a folder of the library, and is a doctest suite of the same name.
set(suites support search family records measure retrieval arms analysis study tune cli)
add_executable(unit_tests main.cpp gpu/faults.cpp)
add_test_program(unit_tests)
target_link_libraries(unit_tests PRIVATE tourney::engine doctest::doctest)
target_compile_definitions(unit_tests PRIVATE TOURNEY_SHARED_DIR="${TOURNEY_SHARED_DIR}"
                                              TOURNEY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  target_sources(unit_tests PRIVATE ${sources})
  add_test(NAME ${suite} COMMAND unit_tests --test-suite=${suite})
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

foreach(name scripted_study scripted_tuner)
  tourney_add_study(${name} programs/${name}.cpp)
  add_test_program(${name})
endforeach()

# Only compiled here, so that it stays sound. tools/fuzz runs it.
add_library(fuzz_targets OBJECT fuzz/parsers.cpp)
add_test_program(fuzz_targets)
target_link_libraries(fuzz_targets PRIVATE tourney::engine)

add_test(NAME report.browser COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/analysis/browser.sh
                                     $<TARGET_FILE:tourney_tool>)
set_tests_properties(report.browser PROPERTIES SKIP_RETURN_CODE 77)

add_subdirectory(package)
add_subdirectory(rejected)
if(TARGET head_to_head)
  include(gpu/tests.cmake)
endif()
