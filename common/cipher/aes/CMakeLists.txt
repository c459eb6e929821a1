target_sources(counterchain_cipher PRIVATE aes.cpp)
