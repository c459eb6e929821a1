counterchain_library(task PRECOMPILED core_headers
  SOURCES execute.cpp task.cpp
  PUBLIC counterchain::segment)
