counterchain_library(schedule PRECOMPILED core_headers
  SOURCES roster.cpp scheduler.cpp
  PUBLIC counterchain::task
  PRIVATE counterchain::program)
