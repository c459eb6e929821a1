counterchain_library(schedule
  SOURCES roster.cpp scheduler.cpp
  PUBLIC counterchain::task
  PRIVATE counterchain::program)
