counterchain_compile_in_batches()

if(COUNTERCHAIN_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  add_subdirectory(support)
  add_subdirectory(unit)
  add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(system)
  endif()
  if(COUNTERCHAIN_PYTHON)
    add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
                                 ${CMAKE_CURRENT_SOURCE_DIR}/python)
    set_tests_properties(python PROPERTIES TIMEOUT 300 COST 100 ENVIRONMENT_MODIFICATION
      "PYTHONPATH=set:${PROJECT_BINARY_DIR}/python;PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  endif()
endif()

if(COUNTERCHAIN_TESTS OR COUNTERCHAIN_FUZZ)
  add_subdirectory(fuzz)
endif()

if(COUNTERCHAIN_BENCHMARKS)
  add_subdirectory(bench)
endif()
