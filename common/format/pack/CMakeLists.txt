counterchain_library(pack PRECOMPILED core_headers
  SOURCES cell.cpp compression.cpp
  PUBLIC counterchain::header
  PRIVATE PkgConfig::zstd)
