include(GoogleTest)

counterchain_library(test_support
  SOURCES data.cpp known_answers.cpp library_aead.cpp main.cpp
  PUBLIC counterchain::mode GTest::gmock GTest::gtest rapidcheck)
# Test code spends longer in the optimiser than it would gain from it.
target_compile_options(counterchain_test_support PUBLIC -O0)
set_source_files_properties(data.cpp PROPERTIES
  COMPILE_DEFINITIONS SOURCE_DIR="${PROJECT_SOURCE_DIR}" COMPILE_OPTIONS -O2)

counterchain_header_set(test_headers <gmock/gmock.h> <gtest/gtest.h> <nlohmann/json.hpp> <rapidcheck.h>)
target_link_libraries(test_headers PRIVATE counterchain::test_support)

# Usage: counterchain_test_program(TARGET SOURCE...)
function(counterchain_test_program target)
  add_executable(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${target} PRIVATE counterchain::test_support)
  # A library's -fPIC, as the header set has, in place of a program's -fPIE.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
  target_precompile_headers(${target} REUSE_FROM test_headers)
endfunction()

# Builds every .cpp under a folder into the test program <name>_test.
function(counterchain_test name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  counterchain_test_program(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${ARGN})
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()
