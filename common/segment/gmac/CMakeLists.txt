target_sources(counterchain_segment PRIVATE gmac.cpp prefixes.cpp)

if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_segment PRIVATE ghash_vpclmul.cpp)
  set_source_files_properties(ghash_vpclmul.cpp TARGET_DIRECTORY counterchain_segment
    PROPERTIES COMPILE_OPTIONS "-mavx2;-mpclmul;-mvpclmulqdq")
endif()
