target_sources(counterchain_cipher PRIVATE keyed.cpp reduced.cpp serpent.cpp serpent_lanes.cpp)
