file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(measure PRECOMPILED json_headers
  SOURCES ${sources}
  PUBLIC counterchain::audit counterchain::engine
  PRIVATE counterchain::version csv)
