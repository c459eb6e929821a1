# Most of a file's compile time goes on the same library headers, so they are parsed once.
# A target takes a set with target_precompile_headers(TARGET REUSE_FROM NAME). It must be built with
# the set's own optimisation and instruction sets, which rules out the vector kernels.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")

# Usage: counterchain_header_set(NAME [HEADER...])
function(counterchain_header_set name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <optional> <set> <span>
    <string> <vector> <fmt/format.h> ${ARGN})
endfunction()

counterchain_header_set(core_headers)
counterchain_header_set(json_headers <nlohmann/json.hpp>)

# Much of the rest goes on the same templates, so the targets under a folder that calls this compile
# several files as one. Their private names must therefore differ within a target.
macro(counterchain_compile_in_batches)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
endmacro()
