target_sources(counterchain_cipher PRIVATE aes.cpp reduced.cpp)

if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_cipher PRIVATE aes_ni.cpp vaes.cpp vaes512.cpp x86.cpp)
  set_source_files_properties(aes_ni.cpp TARGET_DIRECTORY counterchain_cipher
    PROPERTIES COMPILE_OPTIONS "-maes;-mssse3")
  set_source_files_properties(vaes.cpp TARGET_DIRECTORY counterchain_cipher
    PROPERTIES COMPILE_OPTIONS "${COUNTERCHAIN_YMM_FLAGS}")
  set_source_files_properties(vaes512.cpp TARGET_DIRECTORY counterchain_cipher
    PROPERTIES COMPILE_OPTIONS "${COUNTERCHAIN_ZMM_FLAGS}")
endif()
