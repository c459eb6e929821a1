counterchain_library(segment SOURCES segment.cpp gmac/gmac.cpp gmac/prefixes.cpp
  PUBLIC counterchain::mode)
add_subdirectory(fused)
