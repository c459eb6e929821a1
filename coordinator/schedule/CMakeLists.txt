counterchain_library(schedule PRECOMPILED core_headers
  SOURCES arbiter.cpp roster.cpp scheduler.cpp timeline.cpp trial.cpp
  PUBLIC counterchain::task)
