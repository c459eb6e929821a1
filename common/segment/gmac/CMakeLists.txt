target_sources(counterchain_segment PRIVATE gmac.cpp)
