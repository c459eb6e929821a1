counterchain_library(block_keys PRECOMPILED core_headers
  SOURCES bkg.cpp generators.cpp logistic.cpp lorenz96.cpp
  PUBLIC counterchain::base)
if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_block_keys PRIVATE bkg_sha_ni.cpp)
  set_source_files_properties(bkg_sha_ni.cpp PROPERTIES
    COMPILE_OPTIONS "-msha;-mssse3" SKIP_PRECOMPILE_HEADERS ON)
endif()
