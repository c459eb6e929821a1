target_sources(counterchain_segment PRIVATE fused.cpp)

if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_segment PRIVATE vaes_vpclmul.cpp)
  set(options -maes -mavx2 -mvaes -mpclmul -mvpclmulqdq)
  if(NOT COUNTERCHAIN_SANITIZE)
    list(APPEND options $<$<CONFIG:Release>:-O3>)
  endif()
  set_source_files_properties(vaes_vpclmul.cpp TARGET_DIRECTORY counterchain_segment
    PROPERTIES COMPILE_OPTIONS "${options}")
endif()
