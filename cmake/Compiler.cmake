if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# A fused multiply-add rounds once where the logistic block keys need two roundings, and would
# make files unreadable on other CPUs.
add_compile_options(-ffp-contract=off)
add_compile_options(-fstack-protector-strong -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                    -Wno-sign-conversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC bug 105329: false alarms from std::string concatenation.
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Fewer garbage collections save a sixth of a large batch's time, for a quarter more memory.
  add_compile_options(--param=ggc-min-heapsize=1048576)
endif()
add_link_options(LINKER:-z,relro,-z,now LINKER:--as-needed)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${COUNTERCHAIN_WERROR})

if(COUNTERCHAIN_SANITIZE)
  # Line numbers and library assertions, with little optimisation so that it builds quickly.
  set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1 -D_GLIBCXX_ASSERTIONS")
  add_compile_options(-fsanitize=${COUNTERCHAIN_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${COUNTERCHAIN_SANITIZE})
  # UBSan's tables have a million pointers, and relocating them would double each start's time.
  add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(COUNTERCHAIN_X86_64 ON)
  # For the files that include aes/ymm.hpp, and aes/zmm.hpp.
  set(COUNTERCHAIN_YMM_FLAGS -maes -mavx2 -mpclmul -mvaes -mvpclmulqdq)
  set(COUNTERCHAIN_ZMM_FLAGS ${COUNTERCHAIN_YMM_FLAGS} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()

# Declares the static library counterchain::<name>, one for each source folder.
function(counterchain_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRECOMPILED" "SOURCES;PUBLIC;PRIVATE")
  add_library(counterchain_${name} STATIC ${arg_SOURCES})
  add_library(counterchain::${name} ALIAS counterchain_${name})
  set_property(GLOBAL APPEND PROPERTY counterchain_libraries counterchain_${name})
  set_target_properties(counterchain_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(counterchain_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(counterchain_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_PRECOMPILED)
    target_precompile_headers(counterchain_${name} REUSE_FROM ${arg_PRECOMPILED})
  endif()
endfunction()
