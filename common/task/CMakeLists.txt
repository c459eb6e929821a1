counterchain_library(task PRECOMPILED core_headers
  SOURCES cell_source.cpp chain_ends.cpp execute.cpp pace.cpp pack_reading.cpp pack_run.cpp
          pack_writing.cpp result.cpp task.cpp
  PUBLIC counterchain::pack)
