counterchain_library(task PRECOMPILED core_headers
  SOURCES execute.cpp pace.cpp pages.cpp task.cpp
  PUBLIC counterchain::segment)
