counterchain_compile_in_batches()

counterchain_library(task PRECOMPILED core_headers
  SOURCES alteration.cpp cell_source.cpp chain_ends.cpp errand_run.cpp execute.cpp pace.cpp
          pack_reading.cpp pack_run.cpp pack_writing.cpp part_writer.cpp result.cpp source_file.cpp
          task.cpp view.cpp
  PUBLIC counterchain::pack)
