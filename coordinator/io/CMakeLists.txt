file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(io PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC counterchain::base)
