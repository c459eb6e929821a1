counterchain_library(segment SOURCES fused.cpp segment.cpp gmac/gmac.cpp gmac/prefixes.cpp
  PUBLIC counterchain::mode)
