target_sources(counterchain_cipher PRIVATE
  chains.cpp des.cpp schedule.cpp tables.cpp vector_cipher.cpp vector_kernels.cpp)
if(COUNTERCHAIN_X86_64)
  target_sources(counterchain_cipher PRIVATE permutes.cpp)
endif()
# Moving the halves into vectors and back would lengthen every round.
set_source_files_properties(tables.cpp TARGET_DIRECTORY counterchain_cipher
                            PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
