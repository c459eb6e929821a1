counterchain_library(program
  SOURCES cleanup.cpp log.cpp options.cpp program.cpp
  PUBLIC counterchain::base
  PRIVATE Boost::program_options spdlog::spdlog counterchain::version)
