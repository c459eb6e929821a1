counterchain_library(header PRECOMPILED core_headers
  SOURCES damage.cpp file_keys.cpp header.cpp key_slots.cpp
  PUBLIC counterchain::segment
  PRIVATE counterchain::proto PkgConfig::sodium)
