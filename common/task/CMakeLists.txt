counterchain_library(task PRECOMPILED core_headers
  SOURCES execute.cpp pace.cpp pack_run.cpp  result.cpp task.cpp
  PUBLIC counterchain::header)
