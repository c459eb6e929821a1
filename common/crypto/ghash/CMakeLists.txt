target_sources(counterchain_mode PRIVATE ghash.cpp)

if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_mode PRIVATE vpclmul.cpp vpclmul512.cpp)
  set_source_files_properties(vpclmul.cpp TARGET_DIRECTORY counterchain_mode
    PROPERTIES COMPILE_OPTIONS "${COUNTERCHAIN_YMM_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)
  set_source_files_properties(vpclmul512.cpp TARGET_DIRECTORY counterchain_mode
    PROPERTIES COMPILE_OPTIONS "${COUNTERCHAIN_ZMM_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)
endif()
