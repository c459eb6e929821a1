counterchain_library(segment SOURCES segment.cpp PUBLIC counterchain::mode)
add_subdirectory(fused)
add_subdirectory(gmac)
