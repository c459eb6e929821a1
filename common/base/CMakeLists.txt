file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(base PRECOMPILED core_headers
  SOURCES ${sources}
  PUBLIC fmt::fmt Threads::Threads PkgConfig::gcrypt
  PRIVATE PkgConfig::sodium)
target_include_directories(counterchain_base SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
