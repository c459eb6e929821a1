add_library(odd_storage MODULE ../support/odd_storage.cpp)
# Fortified headers define some of the functions that it replaces.
target_compile_options(odd_storage PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all)
set_target_properties(odd_storage PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

counterchain_test(system . counterchain::container counterchain::wire counterchain::worker
                  nlohmann_json::nlohmann_json)
set_source_files_properties(process.cpp PROPERTIES COMPILE_DEFINITIONS
  "PROGRAM_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\";ODD_STORAGE=\"$<TARGET_FILE:odd_storage>\"")
add_dependencies(system_test counterchain manual odd_storage)
