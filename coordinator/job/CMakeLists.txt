file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(job PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC counterchain::io counterchain::schedule)
