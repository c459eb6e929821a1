counterchain_library(report PRECOMPILED json_headers
  SOURCES csv.cpp directory.cpp gnuplot.cpp html.cpp latex_table.cpp latex_text.cpp
          page.cpp page_files.cpp plot.cpp plot_layout.cpp plot_scale.cpp plot_style.cpp
          summary_html.cpp table.cpp typesetting.cpp
  PUBLIC counterchain::program nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::sodium)
