target_sources(counterchain_cipher PRIVATE serpent.cpp)
