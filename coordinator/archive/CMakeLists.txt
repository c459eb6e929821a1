file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(archive PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC counterchain::job)
