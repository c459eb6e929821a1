add_library(odd_storage MODULE ../support/odd_storage.cpp)
# Fortified headers define some of the functions that it replaces.
target_compile_options(odd_storage PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
set_target_properties(odd_storage PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

set(needs counterchain::header counterchain::wire counterchain::worker nlohmann_json::nlohmann_json)
counterchain_test(system . ${needs})
set_source_files_properties(process.cpp PROPERTIES COMPILE_DEFINITIONS
  "PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\";ODD_STORAGE=\"$<TARGET_FILE:odd_storage>\"")
add_dependencies(system_test counterchain manual odd_storage)

# The archive's tests alone, which scripts/sanitize.sh runs.
if(COUNTERCHAIN_SANITIZE)
  file(GLOB archive_tests CONFIGURE_DEPENDS archive*.cpp)
  counterchain_test_program(archive_system_test ${archive_tests} backups_test.cpp data_loss_test.cpp
                            stored_files_test.cpp process.cpp program.cpp)
  target_link_libraries(archive_system_test PRIVATE ${needs})
  add_dependencies(archive_system_test counterchain odd_storage)
endif()
