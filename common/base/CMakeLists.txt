counterchain_compile_in_batches()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(base PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC fmt::fmt Threads::Threads PkgConfig::gcrypt
  PRIVATE PkgConfig::sodium)
target_include_directories(counterchain_base SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})

# The build is named by a hash of the sources, so that an edited cipher is a different build.
file(GLOB_RECURSE hashed CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/common/*pp ${PROJECT_SOURCE_DIR}/coordinator/*pp
  ${PROJECT_SOURCE_DIR}/coordinator/*.json ${PROJECT_SOURCE_DIR}/worker/*pp
  ${PROJECT_SOURCE_DIR}/proto/*.proto)
list(TRANSFORM hashed PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE hashed_paths)
add_custom_command(
  OUTPUT version.cpp
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} "-DFILES=${hashed}"
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/version.cpp -P cmake/WriteVersion.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  DEPENDS ${hashed_paths} ${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake
  COMMENT "Hashing the sources"
  VERBATIM)

counterchain_library(version SOURCES ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
