file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(experiment
  SOURCES ${sources}
  PUBLIC counterchain::job counterchain::report
  PRIVATE counterchain::version)
