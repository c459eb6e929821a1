target_sources(counterchain_segment PRIVATE gmac.cpp)

if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_segment PRIVATE ghash_avx2.cpp ghash_avx512.cpp)
  set_source_files_properties(ghash_avx2.cpp TARGET_DIRECTORY counterchain_segment
    PROPERTIES COMPILE_OPTIONS "-mavx2;-mpclmul;-mvpclmulqdq")
  set_source_files_properties(ghash_avx512.cpp TARGET_DIRECTORY counterchain_segment
    PROPERTIES COMPILE_OPTIONS "-mavx512bw;-mpclmul;-mvpclmulqdq")
endif()
