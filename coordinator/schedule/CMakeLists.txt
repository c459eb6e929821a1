counterchain_library(schedule PRECOMPILED core_headers
  SOURCES arbiter.cpp pending_writes.cpp roster.cpp scheduler.cpp share_hint.cpp timeline.cpp
          trial.cpp
  PUBLIC counterchain::task)
