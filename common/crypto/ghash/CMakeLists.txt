target_sources(counterchain_mode PRIVATE ghash.cpp)

if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_mode PRIVATE ghash_avx512.cpp ghash_vpclmul.cpp)
  set_source_files_properties(ghash_vpclmul.cpp TARGET_DIRECTORY counterchain_mode
    PROPERTIES COMPILE_OPTIONS "-mavx2;-mpclmul;-mvpclmulqdq" SKIP_PRECOMPILE_HEADERS ON)
  set_source_files_properties(ghash_avx512.cpp TARGET_DIRECTORY counterchain_mode
    PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512bw;-mavx512vl;-mpclmul;-mvpclmulqdq"
               SKIP_PRECOMPILE_HEADERS ON)
endif()
