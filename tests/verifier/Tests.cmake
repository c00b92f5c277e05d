foreach(test fatbin hangs logs loops verdicts)
  add_unit_test(verifier/${test} cudalint_verifier)
endforeach()
foreach(test race_properties races)
  add_unit_test(verifier/${test} cudalint_order)
endforeach()
foreach(test gpu gpu_races rewriting running)
  add_script_test(verifier/${test})
endforeach()
if(TARGET cudalint-runtime)
  foreach(test addresses agreement asynchronous commands end_to_end simulator streams truth)
    add_script_test(verifier/${test})
  endforeach()
else()
  message(STATUS "The simulator's tests are skipped, since there is no CUDA Toolkit.")
endif()
set_tests_properties(verifier_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "skipped 'needs (a GPU|nvcc)'")
set_tests_properties(verifier_gpu_races PROPERTIES
  SKIP_REGULAR_EXPRESSION "skipped 'needs (a GPU|nvcc|the analyzer)'")
set_tests_properties(verifier_rewriting PROPERTIES SKIP_REGULAR_EXPRESSION "skipped 'needs nvcc'")

foreach(helper fake_program rewrite_tool simulate_tool)
  add_executable(${helper} ${CMAKE_CURRENT_LIST_DIR}/${helper}.c)
  set_target_properties(${helper} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${helper} PRIVATE cudalint_verifier)
endforeach()

add_library(fake_driver SHARED ${CMAKE_CURRENT_LIST_DIR}/fake_driver.c)
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_driver)

# Compiled here so that it keeps up with the code; scripts/fuzz runs it.
add_library(fuzz_target OBJECT ${CMAKE_CURRENT_LIST_DIR}/fuzz.c)

add_executable(bench_detector ${PROJECT_SOURCE_DIR}/bench/detector.c)
set_target_properties(bench_detector PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(bench_detector PRIVATE cudalint_order)
