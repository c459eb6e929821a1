counterchain_test(system . counterchain::container counterchain::wire nlohmann_json::nlohmann_json)
set_source_files_properties(process.cpp PROPERTIES
  COMPILE_DEFINITIONS PROGRAM_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_dependencies(system_test counterchain manual)
