file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(pool PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC counterchain::schedule counterchain::wire
  PRIVATE counterchain::version)
