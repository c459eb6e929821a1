counterchain_library(cipher
  SOURCES block_cipher.cpp cipher.cpp ciphers.cpp failed_kernels.cpp gcrypt_cipher.cpp
          known_answer.cpp lanes_tile.cpp self_test.cpp traces.cpp variants.cpp
  PUBLIC counterchain::base
  PRIVATE $<BUILD_INTERFACE:PkgConfig::hwy>)
if(NOT COUNTERCHAIN_SANITIZE)
  target_compile_options(counterchain_cipher PRIVATE $<$<CONFIG:Release>:-O3>)
endif()
# Only the targets that lanes.hpp names. SVE's vectors have no fixed size, so cannot go in arrays.
target_compile_definitions(counterchain_cipher PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")

# A cipher's folder needs a CMakeLists.txt only if its files need flags of their own.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources INCLUDE REGEX /)
list(TRANSFORM sources REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  else()
    file(GLOB own ${folder}/*.cpp)
    target_sources(counterchain_cipher PRIVATE ${own})
  endif()
endforeach()
