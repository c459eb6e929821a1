counterchain_library(report PRECOMPILED json_headers
  SOURCES directory.cpp gnuplot.cpp page.cpp plot.cpp table.cpp
  PUBLIC counterchain::program nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::sodium)
