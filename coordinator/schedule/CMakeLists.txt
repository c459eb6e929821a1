counterchain_library(schedule PRECOMPILED core_headers
  SOURCES arbiter.cpp chains.cpp node_table.cpp scheduler.cpp timeline.cpp trial.cpp
  PUBLIC counterchain::task
  PRIVATE counterchain::version)
