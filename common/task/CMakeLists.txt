counterchain_library(task PRECOMPILED core_headers
  SOURCES chain_ends.cpp execute.cpp pace.cpp pack_run.cpp result.cpp task.cpp
  PUBLIC counterchain::header)
