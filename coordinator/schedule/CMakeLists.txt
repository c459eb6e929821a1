counterchain_library(schedule PRECOMPILED core_headers
  SOURCES roster.cpp scheduler.cpp timeline.cpp
  PUBLIC counterchain::task
  PRIVATE counterchain::program)
