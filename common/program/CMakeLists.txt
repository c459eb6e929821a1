counterchain_compile_in_batches()

counterchain_library(program PRECOMPILED core_headers
  SOURCES log.cpp options.cpp program.cpp signals.cpp
  PUBLIC counterchain::base
  PRIVATE Boost::program_options spdlog::spdlog_header_only counterchain::version)
