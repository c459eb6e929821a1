target_sources(counterchain_cipher PRIVATE keyed.cpp speck.cpp)
# Packing a block's two words into one vector only lengthens a serial chain.
set_source_files_properties(keyed.cpp speck.cpp TARGET_DIRECTORY counterchain_cipher
  PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
