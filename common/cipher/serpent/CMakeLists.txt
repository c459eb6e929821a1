target_sources(counterchain_cipher PRIVATE keyed.cpp serpent.cpp serpent_lanes.cpp)
