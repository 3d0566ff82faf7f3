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

# A folder of tests mirrors a folder of the library, and is a doctest suite of the same name. All are
# compiled as three sources, since most of a test's time goes to the headers that they share.
set(folders support search family ship records compile measure retrieval arms analysis study tune t1 cli)
add_executable(unit_tests main.cpp)
add_test_program(unit_tests)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(unit_tests PRIVATE tourney::engine doctest::doctest)
# The engine comes first, or the linker would keep the tests' unoptimised copies of inline functions.
target_link_options(unit_tests PRIVATE LINKER:--whole-archive,$<TARGET_FILE:tourney::engine>,--no-whole-archive)
target_compile_definitions(unit_tests PRIVATE TOURNEY_SHARED_DIR="${TOURNEY_SHARED_DIR}"
                                              TOURNEY_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
foreach(folder IN LISTS folders ITEMS gpu)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(unit_tests PRIVATE ${sources})
  set(group parts)
  if(folder MATCHES "^(arms|analysis|study)$")
    set(group studies)
  elseif(folder MATCHES "^(compile|tune|t1|cli|gpu)$")
    set(group programs)
  endif()
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()

set(none_ran "test cases: +0 ")
foreach(folder IN LISTS folders)
  add_test(NAME ${folder} COMMAND unit_tests --test-suite=${folder})
  set_tests_properties(${folder} PROPERTIES FAIL_REGULAR_EXPRESSION ${none_ran})
endforeach()
foreach(name landscapes corpus reference)
  add_test(NAME public_data.${name} COMMAND unit_tests "--test-suite=public data" --test-case=${name}:*)
  set_tests_properties(public_data.${name} PROPERTIES SKIP_REGULAR_EXPRESSION ${none_ran})
endforeach()

add_test(NAME includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${folders})

add_test(NAME docs COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/docs.py)

function(add_host_program name source)
  tourney_add_study(${name} ${source})
  add_test_program(${name})
endfunction()
add_host_program(own_tool ../studies/examples/own_tool.cpp)
add_host_program(own_arm programs/own_arm.cpp)
add_host_program(own_arm_edited programs/own_arm.cpp)
target_compile_definitions(own_arm PRIVATE FIRST_CONFIG=0)
target_compile_definitions(own_arm_edited PRIVATE FIRST_CONFIG=9)
add_host_program(scripted_tuner programs/scripted_tuner.cpp)
add_host_program(scripted_study programs/scripted_study.cpp)
add_host_program(scripted_on_demand programs/scripted_on_demand.cpp)
target_sources(scripted_on_demand PRIVATE programs/scripted_recipe.cpp)
target_compile_definitions(scripted_on_demand PRIVATE HELPERS="${CMAKE_CURRENT_SOURCE_DIR}/helpers")
add_host_program(scripted_study_edited programs/scripted_study.cpp)
target_compile_definitions(scripted_study_edited PRIVATE SCRIPTED_EDIT)

# Only compiled here, so that it stays sound. tools/fuzz runs it.
add_library(fuzz_targets OBJECT fuzz/parsers.cpp)
add_test_program(fuzz_targets)
target_link_libraries(fuzz_targets PRIVATE tourney::engine)

add_test(NAME report.browser COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/analysis/browser.sh
                                     $<TARGET_FILE:tourney_tool>)
set_tests_properties(report.browser PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME rivals COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/rivals/run $<TARGET_FILE:tourney_tool>)
set_tests_properties(rivals PROPERTIES SKIP_RETURN_CODE 77)

add_subdirectory(package)
add_subdirectory(rejected)
if(TARGET head_to_head)
  include(gpu/tests.cmake)
endif()
