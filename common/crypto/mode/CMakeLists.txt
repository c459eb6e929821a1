file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(mode PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC counterchain::block_keys counterchain::cipher)
