counterchain_library(program PRECOMPILED core_headers
  SOURCES cleanup.cpp log.cpp options.cpp program.cpp usage.cpp
  PUBLIC counterchain::base
  PRIVATE Boost::program_options spdlog::spdlog counterchain::version)
