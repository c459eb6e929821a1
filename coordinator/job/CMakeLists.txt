counterchain_library(job PRECOMPILED core_headers
  SOURCES damage.cpp dealing.cpp input.cpp job.cpp open_job.cpp output.cpp raw_job.cpp
          replacement.cpp seal_job.cpp shared_files.cpp
  PUBLIC counterchain::container counterchain::program counterchain::schedule)
