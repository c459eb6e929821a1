counterchain_library(job PRECOMPILED core_headers
  SOURCES command_input.cpp damage.cpp dealing.cpp file_input.cpp held_input.cpp input.cpp job.cpp
          naming.cpp open_job.cpp output.cpp raw_job.cpp replacement.cpp seal_job.cpp
          shared_files.cpp shared_output.cpp stream_input.cpp
  PUBLIC counterchain::container counterchain::program counterchain::schedule)
