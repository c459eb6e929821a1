target_sources(counterchain_cipher PRIVATE des.cpp)
