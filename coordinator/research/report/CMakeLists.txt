file(GLOB sources CONFIGURE_DEPENDS *.cpp)
counterchain_library(report PRECOMPILED json_headers
  SOURCES ${sources}
  PUBLIC counterchain::program nlohmann_json::nlohmann_json
  PRIVATE Boost::headers PkgConfig::sodium csv)
