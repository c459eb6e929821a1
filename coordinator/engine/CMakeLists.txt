file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(engine PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC counterchain::archive counterchain::plugin counterchain::pool
  PRIVATE counterchain::version)
