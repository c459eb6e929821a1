target_sources(counterchain_cipher PRIVATE keyed.cpp speck.cpp speck_lanes.cpp)
